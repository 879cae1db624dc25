#include "ui/web/Page.h"

#include "core/formats/BundledProfiles.h"
#include "core/lesson/Figures.h"
#include "core/lesson/Puzzle.h"
#include "core/report/Report.h"
#include "core/scenario/Rewrite.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"
#include "core/workload/Listing.h"
#include "ui/web/ChartJson.h"
#include "ui/web/Editor.h"
#include "ui/web/Experiment.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <utility>

namespace web {
namespace {

using core::Json;

/// Of operations and calls together, whose chart and findings must fit in 4 GiB.
constexpr std::size_t mostCharted = 1'000'000;

std::shared_ptr<const core::Chart> firstChart(std::shared_ptr<const core::Trace> trace,
                                              core::Index phase)
{
    // Findings take several times as long here as on the native program's threads.
    return makeChart(std::move(trace), {}, {}, {},
                     {.phase = phase, .mostJudgedAtOnce = core::judgedInABlink / 10});
}

const core::Profile& profileNamed(const std::string& id)
{
    const core::Profile* profile = core::findBundledProfile(id);
    if (profile == nullptr)
        core::refuse("There is no such GPU. Choose one from the list.");
    return *profile;
}

} // namespace

void Page::adopt(core::Trace trace, core::Index phase, Viewer::Range range)
{
    m_original = firstChart(std::make_shared<const core::Trace>(std::move(trace)), phase);
    m_base.reset();
    m_viewer.show(m_original, range);
}

void Page::open(const Json& request)
{
    const auto arrived = std::exchange(m_arriving, std::make_unique<ArrivingTrace>());
    core::Trace trace = m_read != nullptr && request.contains("path")
                            ? m_read(request["path"])
                            : std::move(*arrived).finish();
    if (trace.operations.size() + trace.calls.size() > mostCharted)
        core::refuse(fmt::format(
            "This page opens at most {} operations and calls. Use the Streamscope program.",
            core::formatCount(mostCharted)));
    adopt(std::move(trace), request.value("phase", core::none), Viewer::Range::OfWork);
    m_opened = m_original->trace;
    m_viewer.setLook({});
    if (request.contains("range"))
        m_viewer.zoomTo({request["range"].at(0), request["range"].at(1)});
}

void Page::predict(const Json& request, Json& reply)
{
    const core::Nanos goal = request.value("goal", core::Nanos{0});
    const bool isPuzzle = goal > 0 && m_opened && !m_opened->models.empty();
    // The zoom outlasts an edit of the text, but that of another trace does not carry over.
    const bool isEdit = isPuzzle || (m_original && m_original->trace != m_opened);
    adopt(predictText(request,
                      isPuzzle ? *m_opened->models.begin()->second
                               : profileNamed(request.at("profile")),
                      reply),
          core::none, isEdit ? Viewer::Range::Kept : Viewer::Range::OfWork);
    if (isPuzzle) {
        const core::Attempted attempted = judgeAttempt(*m_original->trace, *m_opened, goal);
        reply["attempt"] = {{"is_solved", attempted.isSolved}, {"verdict", attempted.verdict}};
    }
}

void Page::choosePhase(core::Index phase)
{
    m_original = firstChart(m_original->trace, phase);
    m_viewer.show(m_original, Viewer::Range::OfWork);
}

void Page::edit(const Json& request)
{
    const std::vector<std::string> edits = request.at("edits");
    std::vector<core::Change> changes;
    // The hardware comes first, so that a fix is for the problems which that hardware has.
    for (const core::Change& change : core::parseChanges(edits))
        changes.insert(change.kind == core::ChangeKind::Hardware ? changes.begin() : changes.end(),
                       scoped(change, scopeOf(m_original->focus)));
    if (const std::string id = request.value("profile", ""); !id.empty())
        changes.insert(changes.begin(),
                       {.kind = core::ChangeKind::Profile,
                        .profile = std::make_shared<const core::Profile>(profileNamed(id))});
    if (changes.empty()) {
        m_viewer.show(m_original, Viewer::Range::Kept);
        return;
    }
    if (!m_base)
        m_base = std::make_unique<core::WhatIfBase>(m_original->trace);
    m_viewer.show(firstChart(whatIf(*m_base, changes).trace, m_original->phase),
                  Viewer::Range::Kept);
}

/// The bars of a `finding`, those that a lesson's `pointings` name, or with neither all again.
void Page::light(const Json& request)
{
    const SharedChart chart = m_viewer.chart();
    core::LessonStep step;
    for (const Json& pointing : request.value("pointings", Json::array()))
        step.pointings.push_back({pointing.at(0), pointing.at(1)});
    core::Look look = m_viewer.look();
    look.spotlight = pointedBars(step, *chart);
    if (const auto index = request.value("finding", SIZE_MAX);
        index < chart->diagnosis.findings.size()) {
        const core::Finding& finding = chart->diagnosis.findings[index];
        look.spotlight = {chart, &finding.evidence};
        if (finding.example.index != core::none)
            m_viewer.reveal(finding.example);
    }
    m_viewer.setLook(look);
}

void Page::carryOut(const Json& request, Json& reply)
{
    const std::string action = request.at("do");
    if (action == "start") {
        m_viewer.setLetterWidths(request.at("letter_widths"));
        reply = {{"sliders", whatIfSliders()},
                 {"profiles", profilesJson()},
                 {"templates", templatesJson()},
                 {"workloads", workloadsJson()}};
    } else if (action == "open") {
        open(request);
    } else if (action == "predict") {
        predict(request, reply);
    } else if (action == "experiment") {
        adopt(predictExperiment(request, profileNamed(request.at("profile")), reply), core::none,
              Viewer::Range::OfWork);
    } else if (action == "sweep") {
        reply["sweep"] = sweepExperiment(request, profileNamed(request.at("profile")));
    } else if (action == "remove-races") {
        reply["text"] = core::scenario::withRacesRemoved(request.at("text").get<std::string>());
    } else if (!m_original) {
        core::refuse("No trace is open. Drop one on the page.");
    } else if (action == "frame") {
        reply["frame"] = m_viewer.frame(request);
        if (const core::TextRewrite rewrite = m_viewer.takeRewrite())
            reply["text"] = rewrite(request.at("text"));
    } else if (action == "cuda") {
        reply["text"] = wholeProgram(*m_original->trace);
    } else if (action == "judge") {
        const bool isOriginal = m_viewer.chart() == m_original;
        const core::Look lit = m_viewer.look();
        m_viewer.refocus(withFindings(m_viewer.chart()));
        m_viewer.setLook(lit);
        m_original = isOriginal ? m_viewer.chart() : m_original;
    } else if (action == "phase") {
        choosePhase(request.at("phase"));
    } else if (action == "edit") {
        edit(request);
    } else if (action == "light") {
        light(request);
    } else if (action == "search") {
        core::Look look = m_viewer.look();
        look.search = request.at("text");
        m_viewer.setLook(look);
        if (request.value("next", false))
            m_viewer.revealMatch(false);
    } else if (action == "report") {
        const core::Chart& chart = *m_viewer.chart();
        reply["report"] =
            core::reportJson({*chart.trace, chart.phases, std::nullopt, ownBaseline(*chart.trace)});
    }
}

std::string Page::answer(const std::string& requestText)
{
    Json reply = Json::object();
    try {
        const SharedChart before = m_viewer.chart();
        carryOut(Json::parse(requestText), reply);
        if (m_viewer.chart() != before)
            reply["view"] = chartJson(*m_viewer.chart());
    } catch (const std::bad_alloc&) {
        reply = {{"error", core::outOfMemory}};
    } catch (const std::exception& error) {
        reply["error"] = error.what();
    }
    return core::jsonText(reply);
}

} // namespace web
