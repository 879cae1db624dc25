#include "ui/export/HtmlReport.h"

#include "core/report/Report.h"
#include "core/trace/Capabilities.h"
#include "core/whatif/ChangeText.h"
#include "ui/Widgets.h"
#include "ui/export/LivePage.h"

#include <QIODevice>
#include <QXmlStreamWriter>
#include <fmt/format.h>

namespace ui {
namespace {

constexpr const char* pageStyle = R"(
:root { --paper: %1; --text: %2; --muted: %3; --line: %4; --bad: %5; --panel: %6; --accent: %7;
        --good: %8 }
body { margin: 2em auto; padding: 0 1em; max-width: 70em; background: var(--paper);
       color: var(--text); font: 15px/1.5 Inter, Helvetica, Arial, sans-serif; overflow-wrap: anywhere;
       font-variant-ligatures: no-contextual }
svg { width: 100%; height: auto }
h1 { margin-bottom: 0 }
h3, section p { margin: .4em 0 }
section { margin: 1em 0; padding: .2em 1em; border-left: 4px solid var(--line) }
section.problem { border-color: var(--bad) }
pre { padding: .6em; background: var(--panel); overflow-x: auto }
td { padding: .15em 2em .15em 0; border-bottom: 1px solid var(--line) }
.live #still { display: none }
.muted { color: var(--muted) }
.warning { color: var(--bad) }
)";

/// Every text goes through the writer, which escapes it.
class PageWriter {
public:
    PageWriter(const core::Chart& chart, const PictureOptions& options)
        : m_chart(chart), m_options(options), m_xml(&m_page)
    {
    }

    QByteArray write(const core::Progress& progress, const QJsonObject& more) &&
    {
        const core::Summary& summary = m_chart.summary;
        m_xml.writeDTD("<!DOCTYPE html>");
        m_xml.writeStartElement("html");
        m_xml.writeAttribute("lang", "en");
        writeHead();
        m_xml.writeStartElement("body");
        const std::string reason = whyStill(m_chart, m_options);
        // Laying out the still page would only delay the viewer.
        if (reason.empty())
            m_xml.writeTextElement("script", "document.body.className = 'live'");
        m_xml.writeStartElement("div");
        m_xml.writeAttribute("id", "still");
        m_xml.writeAttribute("role", "main");
        if (m_options.shows(PicturePart::Title))
            add("h1", m_options.title.empty() ? summary.title : m_options.title);
        add("p", summary.origin + " on " + summary.gpu, "muted");
        for (const std::string& warning : summary.warnings)
            add("p", warning, "warning");
        writeChart();
        writePhases();
        writeEdits();
        if (m_options.shows(PicturePart::Findings))
            writeFindings();
        if (m_options.shows(PicturePart::Figures))
            writeFigures();

        add("p", reason.empty() ? "" : "This is a still page. " + reason, "muted");
        m_xml.writeEndElement();
        if (reason.empty()) {
            QJsonObject payload = payloadOf(m_chart, m_options, progress);
            for (const QString& key : more.keys())
                payload[key] = more[key];
            m_xml.device()->write(livePart(payload, m_options.theme));
        }
        m_xml.writeEndDocument();
        return m_page;
    }

private:
    void add(const char* tag, const std::string& text, const char* style = nullptr)
    {
        if (text.empty())
            return;
        m_xml.writeStartElement(tag);
        if (style != nullptr)
            m_xml.writeAttribute("class", style);
        m_xml.writeCharacters(qt(text));
        m_xml.writeEndElement();
    }

    void addTable(const std::vector<core::Attribute>& rows)
    {
        if (rows.empty())
            return;
        m_xml.writeStartElement("table");
        for (const auto& [name, value] : rows) {
            m_xml.writeStartElement("tr");
            add("td", name);
            add("td", value);
            m_xml.writeEndElement();
        }
        m_xml.writeEndElement();
    }

    void writeHead()
    {
        const Theme& colours = m_options.theme;
        m_xml.writeStartElement("head");
        m_xml.writeEmptyElement("meta");
        m_xml.writeAttribute("charset", "utf-8");
        m_xml.writeEmptyElement("meta");
        m_xml.writeAttribute("name", "viewport");
        m_xml.writeAttribute("content", "width=device-width");
        m_xml.writeEmptyElement("meta");
        m_xml.writeAttribute("http-equiv", "Content-Security-Policy");
        m_xml.writeAttribute("content",
                             "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
                             "script-src 'unsafe-inline' 'wasm-unsafe-eval' blob:");
        add("title", m_chart.summary.title + " · Streamscope");
        m_xml.writeTextElement("style",
                               QString(pageStyle).arg(colours.paper.name(), colours.text.name(),
                                                      colours.muted.name(), colours.line.name(),
                                                      colours.bad.name(), colours.panel.name(),
                                                      colours.accent.name(), colours.good.name()));
        m_xml.writeEndElement();
    }

    void writeChart()
    {
        const QByteArray svg = Picture(m_chart, m_options).svg();
        m_xml.writeCharacters("\n"); // ends the open tag
        m_xml.device()->write(svg.mid(svg.indexOf("<svg")));
    }

    void writePhases()
    {
        std::vector<core::Attribute> rows;
        rows.reserve(m_chart.phases.all.size());
        for (const core::Phase& phase : m_chart.phases.all)
            rows.push_back(
                {phase.name, core::formatDuration(phase.part.span.length()) +
                                 (phase.steps.count > 0 ? ", " + describeSteps(phase.steps) : "")});
        if (rows.size() < 2)
            return;
        add("h2", "Phases");
        addTable(rows);
    }

    void writeEdits()
    {
        const core::WhatIfInfo info = m_chart.trace->whatIf.value_or(core::WhatIfInfo());
        add("h2", info.outcomes.empty() ? "" : "Edits");
        for (const core::ChangeOutcome& outcome : info.outcomes) {
            m_xml.writeStartElement("section");
            add("h3", outcome.title);
            add("p", describeOutcome(outcome));
            add("pre", outcome.code);
            add("p", outcome.assumes, "muted");
            m_xml.writeEndElement();
        }
    }

    std::string ofFocus(const std::string& heading) const
    {
        return m_chart.focus.name.empty() ? heading : heading + ": " + m_chart.focus.name;
    }

    void writeFindings()
    {
        const core::Diagnosis& diagnosis = m_chart.diagnosis;
        add("h2", ofFocus("Findings"));
        add("p", diagnosis.verdict);
        for (const core::Finding& finding : diagnosis.findings) {
            m_xml.writeStartElement("section");
            m_xml.writeAttribute("class", isLimit(finding.cause) ? "limit" : "problem");
            add("h3", finding.kindLabel() + (": " + finding.title));
            add("p", finding.summary);
            add("p", finding.advice);
            add("pre", finding.code);
            add("p", describeSafety(finding.check));
            add("p", diagnosis.describeCost(finding));
            for (const std::string& caveat : finding.caveats)
                add("p", caveat, "muted");
            m_xml.writeEndElement();
        }
        std::vector<core::Attribute> parts;
        for (const core::PathPart part : diagnosis.path.ranked())
            parts.push_back({std::string(core::pathPartLabels[part]),
                             diagnosis.timeAndShare(diagnosis.path[part])});
        add("h2", parts.empty() ? "" : "Critical path");
        addTable(parts);
        add("p", diagnosis.floorLine);
        for (const std::string& note : diagnosis.notes)
            add("p", note, "muted");
    }

    void writeFigures()
    {
        std::vector<core::Attribute> headline;
        headline.reserve(m_chart.summary.headline.size());
        for (const core::Figure& figure : m_chart.summary.headline)
            headline.push_back({figure.value, figure.caption});
        add("h2", ofFocus("Figures"));
        add("p", m_chart.summary.settings);
        addTable(headline);
        add("p", m_chart.summary.changes);
        for (const std::string& note : m_chart.summary.notes)
            add("p", note, "muted");
        for (const core::Activity& activity : m_chart.focused) {
            const core::Device device = m_chart.trace->device(activity.device);
            std::vector<core::Attribute> figures;
            for (const core::Measure& measure : measures(activity))
                figures.push_back({measure.label, measure.text()});
            add("h2", "GPU " + std::to_string(activity.device) + ": " + device.name);
            add("p", deviceOutline(device), "muted");
            addTable(figures);
            for (const auto& [pair, answer, reason] : whatCanOverlap(device))
                add("p", fmt::format("{}: {}. {}", pair, answer, reason));
            addTable(allAttributes(device));
        }
    }

    const core::Chart& m_chart;
    const PictureOptions& m_options;
    QByteArray m_page;
    QXmlStreamWriter m_xml;
};

} // namespace

QByteArray htmlReport(const core::Chart& chart, const PictureOptions& options,
                      const core::Progress& progress, const QJsonObject& more)
{
    return PageWriter(chart, options).write(progress, more);
}

} // namespace ui
