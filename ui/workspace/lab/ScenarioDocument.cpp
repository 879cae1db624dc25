#include "ui/workspace/lab/ScenarioDocument.h"

#include "core/scenario/Assist.h"
#include "core/workload/ScenarioWorkload.h"
#include "ui/Text.h"

namespace ui {

ScenarioDocument::ScenarioDocument(Experiment& experiment) : m_experiment(experiment)
{
    connect(&m_rewriting, &Job::failed, this, [this](core::Fault, const QString& message) {
        m_refusal = message;
        emit stateChanged();
    });
}

void ScenarioDocument::open()
{
    const core::scenario::Template& first = core::scenario::templates().front();
    if (m_texts.current.title.isEmpty())
        load(std::string(first.text), qt(first.title));
    else
        follow(Then::Predict);
}

void ScenarioDocument::replace(ScenarioText text, Then then)
{
    const QString note =
        isModified() ? "Your unsaved text of “" + m_texts.current.title + "” is kept under New."
                     : "";
    if (isModified())
        m_texts.earlier.push_back(m_texts.current);
    m_texts.current = std::move(text);
    emit replaced();
    follow(then, note);
}

void ScenarioDocument::load(std::string text, const QString& title, const QString& path)
{
    replace({title, text, std::move(text), path}, Then::Predict);
}

void ScenarioDocument::restore(std::string text, const QString& title)
{
    if (text == m_texts.current.text)
        follow(Then::Wait);
    else
        replace({title, text, std::move(text)}, Then::Wait);
}

void ScenarioDocument::reopen(std::size_t index)
{
    ScenarioText text = m_texts.earlier.at(index);
    m_texts.earlier.erase(m_texts.earlier.begin() + static_cast<std::ptrdiff_t>(index));
    replace(std::move(text), Then::Predict);
}

void ScenarioDocument::restore(const Texts& texts, bool isShown, bool keepsOwn)
{
    Texts own = std::exchange(m_texts, texts);
    if (keepsOwn)
        std::ranges::copy(own.earlier, std::back_inserter(m_texts.earlier));
    if (keepsOwn && !own.current.title.isEmpty()) {
        if (isModified())
            m_texts.earlier.push_back(m_texts.current);
        m_texts.current = std::move(own.current);
    } else if (isShown && !m_texts.current.title.isEmpty()) {
        emit replaced();
        follow(Then::Wait);
    } else {
        emit rewritten(false);
    }
}

void ScenarioDocument::follow(Then then, const QString& note)
{
    m_note = note;
    m_problem.reset();
    m_refusal.clear();
    m_slidParam.clear();
    try {
        const core::Workload workload =
            core::scenarioWorkload(m_texts.current.text, m_texts.current.title.toStdString());
        if (then == Then::Predict)
            m_experiment.choose(workload);
        else
            m_experiment.restore(workload, {});
    } catch (const core::TextError& error) {
        m_problem = error.remark();
        if (!isOpen())
            m_experiment.restore(core::scenarioWorkload({}, m_texts.current.title.toStdString()),
                                 {});
    }
    emit stateChanged();
}

void ScenarioDocument::type(std::string text)
{
    if (text == m_texts.current.text)
        return;
    m_texts.current.text = std::move(text);
    follow(Then::Predict);
}

void ScenarioDocument::setParam(const std::string& key, const core::Value& value)
{
    // The sliders are those of the last text that parsed.
    if (m_experiment.workload().scenario != m_texts.current.text)
        return;
    m_texts.current.text = scenarioText(m_experiment.workload(), {{{key, value}}});
    emit rewritten(m_slidParam == key);
    follow(Then::Predict);
    m_slidParam = key;
}

void ScenarioDocument::rewrite(Rewrite change)
{
    m_rewriting.start([this, before = m_texts.current.text,
                       change = std::move(change)](const core::Progress&) -> Job::Finish {
        return [this, before, after = change(before)] {
            if (m_texts.current.text != before || after == before)
                return;
            m_texts.current.text = after;
            emit rewritten(false);
            follow(Then::Predict);
        };
    });
}

void ScenarioDocument::report(const std::string& text, const core::Remark& remark)
{
    if (text != m_texts.current.text)
        return;
    m_problem = remark;
    emit stateChanged();
}

void ScenarioDocument::markSaved(const std::string& text, const QString& path)
{
    m_texts.current.original = text;
    m_texts.current.path = path;
    const QString name = QFileInfo(path).fileName();
    const bool isRenamed = std::exchange(m_texts.current.title, name) != name;
    if (isOpen())
        follow(isRenamed ? Then::Predict : Then::Wait);
}

} // namespace ui
