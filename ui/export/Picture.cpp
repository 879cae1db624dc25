#include "ui/export/Picture.h"

#include "core/chart/drawing/SweepPlot.h"
#include "core/workload/Workload.h"
#include "ui/Widgets.h"
#include "ui/timeline/Captions.h"
#include "ui/timeline/ScenePainter.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <fmt/ranges.h>

namespace ui {
namespace {

constexpr double usualPageWidth = 1200;
constexpr std::size_t mostPages = 200;
constexpr double originHeight = 16;
constexpr double tallestChart = 4000;
constexpr double bottomMargin = 8;
constexpr std::int64_t mostPixels = 128'000'000;
constexpr int screenDpi = 96;

/// A picture of a part of the run has that part's figures.
std::optional<core::Summary> summaryOfCrop(const core::Chart& chart, core::Span range)
{
    const core::Span work = chart.focus.part.span;
    if (range.start <= work.start && range.end >= work.end)
        return std::nullopt;
    const core::Focus crop = windowFocus(*chart.trace, range, "of GPU time in view");
    core::Summary summary =
        summarise(*chart.trace, analyse(*chart.trace, crop), core::Comparison(), crop.name);
    // A workload's own figures are of its whole run.
    const std::vector<core::Metric> metrics = chart.trace->run.value_or(core::RunInfo()).metrics;
    std::erase_if(summary.headline, [&](const core::Figure& figure) {
        return std::ranges::count(metrics, figure.caption, &core::Metric::caption) > 0;
    });
    return summary;
}

/// The ends of the operations in view, up to one more than there may be pages.
std::vector<core::Nanos> stepsOf(const core::Trace& trace, core::Span range)
{
    std::set<core::Nanos> ends{range.start};
    for (const core::Operation& op : trace.operations) {
        if (op.end > range.start && op.start < range.end && ends.size() <= mostPages)
            ends.insert(std::min(op.end, range.end));
    }
    return {ends.begin(), ends.end()};
}

} // namespace

int Picture::Paragraph::height(double width) const
{
    const QRect room(0, 0, static_cast<int>(width) - 2 * pageMargin, 0);
    return QFontMetrics(font).boundingRect(room, Qt::TextWordWrap, text).height() + 4;
}

Picture::Picture(const core::Chart& chart, PictureOptions options)
    : m_origin(chart.summary.origin), m_options(std::move(options))
{
    m_options.panels.empty() ? composeChart(chart) : composeStack();
}

double Picture::pageWidth() const
{
    return usualPageWidth * 100 / m_options.typeSize;
}

void Picture::addLine(PicturePart part, const std::string& text, const QFont& face,
                      const QColor& colour)
{
    if (m_options.shows(part) && !text.empty())
        m_caption.push_back({qt(text), face, colour});
}

/// They name the GPU where the title does not.
void Picture::addSettings(const std::string& gpu, const std::string& settings)
{
    const bool namesGpu = !m_options.shows(PicturePart::Title) || !m_options.title.empty();
    const std::string usual = !namesGpu          ? settings
                              : settings.empty() ? gpu
                                                 : gpu + " · " + settings;
    addLine(PicturePart::Settings, m_options.caption.empty() ? usual : m_options.caption, font(13),
            m_options.theme.muted);
}

void Picture::composeChart(const core::Chart& chart)
{
    using enum PicturePart;
    PictureOptions& with = m_options;
    const Theme& theme = with.theme;
    const core::Summary& whole = chart.summary;
    const std::optional<core::Summary> crop = summaryOfCrop(chart, with.range);
    if (!with.withBaseline)
        with.look.hidden.insert("baseline");
    // Each phase of a program may have streams of its own.
    if (chart.phases.areSeveral())
        with.look.hideIdleStreams(chart.rows, with.range);
    with.look.showsRaces = with.shows(Findings);
    if (with.showsPath)
        with.look.spotlight = std::make_shared<const core::Spotlight>(chart.diagnosis.path.records);
    if (with.look.isBlank)
        with.markers.clear();
    if (with.look.isBlank || with.explained >= chart.trace->operations.size())
        with.explained = core::none;
    if (with.isPlayback)
        m_steps = stepsOf(*chart.trace, with.range);

    addLine(Title, with.title.empty() ? whole.title + " · " + whole.gpu : with.title,
            font(17, true), theme.text);
    addSettings(whole.gpu, whole.settings);
    addLine(Figures, crop ? "" : whole.changes, font(13), theme.muted);
    addLine(Figures,
            chart.trace->whatIf && !whole.spread.empty() ? "It may take " + whole.spread + '.' : "",
            font(13), theme.muted);
    addLine(Settings, whole.assumes, font(13), theme.muted);
    addLine(Legend,
            with.look.search.empty()
                ? ""
                : "Bars are faded unless their name holds: " + with.look.search,
            font(13), theme.muted);
    addLine(Legend, with.showsPath ? "Bars are faded unless they are on the critical path." : "",
            font(13), theme.muted);
    if (!crop && chart.diagnosis.problemCount() > 0) {
        const core::Finding& first = chart.diagnosis.findings.front();
        addLine(Findings, first.title + ". " + chart.diagnosis.describeCost(first), font(13),
                theme.text);
    }
    for (const std::string& warning : whole.warnings) {
        if (with.shows(Findings) || !(warning.starts_with(core::raceOpening) ||
                                      warning.starts_with(core::wrongOpening) || with.look.isBlank))
            m_caption.push_back({qt(warning), font(13), theme.bad});
    }

    const auto frameOf = [](const PictureOptions& now, double width) {
        return core::Frame{.width = width,
                           .range = now.range,
                           .markers = now.markers,
                           .hasLegend = now.shows(Legend)};
    };
    const double least = core::Layout::leastHeight(chart, with.look, frameOf(with, pageWidth()));
    if (least > tallestChart)
        m_caption.push_back({"The lowest rows do not fit in this picture.", font(13), theme.bad});
    const double above = with.shows(Figures) ? 10 + headlineHeight + 6 : originHeight;
    const double natural =
        core::Layout::naturalHeight(chart, with.look, frameOf(with, pageWidth()));
    choosePage(above + std::min(least, tallestChart), above + std::min(natural, tallestChart));

    m_body = [=, &chart, figures = crop.value_or(whole).headline](
                 QPainter& painter, const QSizeF& room, const PictureOptions& now,
                 std::optional<core::Nanos> playhead) {
        const QRectF top(pageMargin, now.shows(Figures) ? 10 : 0, room.width() - 2 * pageMargin,
                         headlineHeight);
        if (now.shows(Figures)) {
            paintHeadline(painter, top, figures, chart.trace->origin, now.theme);
        } else {
            painter.setFont(font(11));
            painter.setPen(now.theme.muted);
            painter.drawText(
                top, Qt::AlignRight,
                qt(chart.summary.origin + ((now.shows(Title) && now.title.empty()) ||
                                                   (now.shows(Settings) && now.caption.empty())
                                               ? ""
                                               : " · " + chart.summary.gpu)));
        }
        painter.translate(0, above);
        core::Frame frame = frameOf(now, room.width());
        frame.height = std::min(room.height() - above, natural);
        ScenePainter().paint(painter, core::Layout(chart, now.look, frame), now.theme,
                             {.explained = now.explained, .playhead = playhead, .veil = 1});
    };
}

void Picture::composeStack()
{
    using enum PicturePart;
    PictureOptions& with = m_options;
    const core::Summary& first = with.panels.front().chart->summary;
    std::vector<core::Attribute> shared =
        describeSettings(with.panels.front().chart->trace->run.value_or(core::RunInfo()));
    std::set<std::string> titles;
    std::vector<std::string> gpus;
    std::set<std::string> origins;
    for (core::Panel& panel : with.panels) {
        const core::Summary& own = panel.chart->summary;
        titles.insert(own.title);
        if (std::ranges::count(gpus, own.gpu) == 0)
            gpus.push_back(own.gpu);
        origins.insert(own.origin);
        std::erase_if(shared, [settings = describeSettings(panel.chart->trace->run.value_or(
                                   core::RunInfo()))](const core::Attribute& one) {
            return std::ranges::count(settings, one) == 0;
        });
        panel.look.isBlank = with.look.isBlank;
        panel.look.colourBy = with.look.colourBy;
        panel.look.showsRaces = with.shows(Findings);
        if (with.showsPath)
            panel.look.spotlight =
                std::make_shared<const core::Spotlight>(panel.chart->diagnosis.path.records);
        if (with.look.isBlank)
            panel.markers.clear();
    }
    m_origin = fmt::format("{}", fmt::join(origins, ", "));
    std::string settings;
    for (const auto& [name, value] : shared)
        settings += fmt::format("{}{}: {}", settings.empty() ? "" : " · ", name, value);
    const std::string title = fmt::format(
        "{} · {}", titles.size() == 1 ? first.title : "Several runs", fmt::join(gpus, ", "));
    addLine(Title, with.title.empty() ? title : with.title, font(17, true), with.theme.text);
    addSettings(fmt::format("{}", fmt::join(gpus, ", ")), settings);
    for (const core::Panel& panel : with.panels) {
        if (panel.chart->trace->loss != core::Loss())
            m_caption.push_back({qt(panel.name + " is incomplete: its trace lacks some records."),
                                 font(13), with.theme.bad});
    }

    const auto stackOf = [](const PictureOptions& now, QSizeF room) {
        return core::Stack(now.panels, {room.width(), room.height(), now.range},
                           {now.shows(Figures), now.shows(Legend)});
    };
    const core::Stack stack = stackOf(with, {pageWidth(), 0});
    if (stack.leastHeight() > tallestChart)
        m_caption.push_back(
            {"The lowest runs do not fit in this picture.", font(13), with.theme.bad});
    choosePage(std::min(stack.leastHeight(), tallestChart),
               std::min(stack.naturalHeight(), tallestChart));
    m_body = [stackOf](QPainter& painter, const QSizeF& room, const PictureOptions& now,
                       std::optional<core::Nanos>) {
        ScenePainter scenes;
        scenes.paint(painter, stackOf(now, room).scene(scenes.textWidth()), now.theme);
    };
}

Picture::Picture(const core::Sweep& sweep, PictureOptions options)
    : m_origin(core::originLabels[sweep.origin]), m_options(std::move(options))
{
    const Theme& theme = m_options.theme;
    m_caption = {{qt(sweep.workload->title + " · " + sweep.gpu), font(17, true), theme.text},
                 {qt(sweep.fixedSettings()), font(13), theme.muted}};
    for (const std::string& line : sweep.advice)
        m_caption.push_back({qt(line), font(13), theme.text});
    choosePage(260, 480);
    m_body = [&sweep](QPainter& painter, const QSizeF& room, const PictureOptions& with,
                      std::optional<core::Nanos>) {
        ScenePainter scenes;
        scenes.paint(painter,
                     core::SweepPlot(sweep, room.width(), room.height()).scene(scenes.textWidth()),
                     with.theme);
        paintOrigin(painter, QRectF(0, 0, room.width() - pageMargin, 30), sweep.origin, with.theme);
    };
}

/// Text keeps its size against the width, unless the height leaves the body too little room.
void Picture::choosePage(double least, double natural)
{
    const double around = captionBottom(pageWidth()) + bottomMargin;
    double scale = m_options.width / pageWidth();
    if (m_options.height > 0)
        scale = std::min(scale, m_options.height / (around + least + 1));
    const int height = m_options.height > 0 ? m_options.height : qCeil((around + natural) * scale);
    m_size = {m_options.width, height};
    m_page = QSizeF(m_size) / scale;
}

double Picture::captionBottom(double width) const
{
    double top = m_caption.empty() ? bottomMargin : pageMargin;
    for (const Paragraph& paragraph : m_caption)
        top += paragraph.height(width);
    return top;
}

void Picture::paint(QPainter& painter, double scale, std::optional<core::Nanos> playhead) const
{
    painter.save();
    const Theme& theme = m_options.theme;
    painter.scale(scale, scale);
    painter.fillRect(QRectF({}, m_page + QSizeF(2, 2)), theme.paper);
    QRectF area(pageMargin, pageMargin, m_page.width() - 2 * pageMargin, m_page.height());
    for (const Paragraph& paragraph : m_caption) {
        painter.setFont(paragraph.font);
        painter.setPen(paragraph.colour);
        painter.drawText(area, Qt::TextWordWrap | Qt::TextDontClip, paragraph.text);
        area.translate(0, paragraph.height(m_page.width()));
    }
    const double top = captionBottom(m_page.width());
    painter.translate(0, top);
    m_body(painter, {m_page.width(), m_page.height() - top - bottomMargin}, m_options, playhead);
    painter.restore();
}

QImage Picture::image(QSize most) const
{
    const QSize size =
        most.isValid()
            ? m_size.scaled(most.boundedTo(m_size), Qt::KeepAspectRatio).expandedTo({1, 1})
            : m_size;
    QImage image;
    if (std::int64_t{size.width()} * size.height() <= mostPixels)
        image = QImage(size, QImage::Format_RGB32);
    if (image.isNull()) {
        throw core::Error(core::Fault::BadInput,
                          "The picture would be too large: the limit is " +
                              core::formatCount(mostPixels, "pixel") +
                              ". Choose a smaller size or fewer rows, or use SVG or PDF.");
    }
    QPainter painter(&image);
    paint(painter, size.width() / m_page.width());
    return image;
}

QByteArray Picture::svg() const
{
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setResolution(screenDpi);
    generator.setSize(m_size);
    generator.setViewBox(QRectF({}, m_page));
    generator.setTitle("Streamscope timeline");
    generator.setDescription(qt(m_origin));
    QPainter painter(&generator);
    paint(painter, 1);
    painter.end();
    // XML has no place for these two characters, even escaped.
    buffer.buffer().replace("\uFFFE", "\uFFFD").replace("\uFFFF", "\uFFFD");
    // A quotation mark in text is escaped, so only the attributes match.
    return buffer.buffer().replace(
        R"(font-family="Inter")",
        R"(font-family="Inter, Helvetica, Arial, sans-serif" style="font-variant-ligatures:no-contextual")");
}

void Picture::writePdf(const std::list<Picture>& pictures, QIODevice& file)
{
    const std::vector<Paragraph>& caption = pictures.front().m_caption;
    QPdfWriter writer(&file);
    writer.setCreator("Streamscope " STREAMSCOPE_VERSION);
    writer.setTitle(caption.empty() ? "Streamscope timeline" : caption.front().text);
    writer.setResolution(screenDpi);
    QPainter painter;
    for (const Picture& one : pictures) {
        if (one.m_options.isPlayback && (one.m_steps.empty() || one.m_steps.size() > mostPages))
            core::refuse(one.m_steps.empty()
                             ? "Playback is of one run. Export the runs one at a time."
                             : fmt::format("Playback would take more than {} pages. Choose a "
                                           "shorter stretch of time.",
                                           mostPages));
        writer.setPageSize(
            QPageSize(one.m_page * 72 / screenDpi, QPageSize::Point, {}, QPageSize::ExactMatch));
        writer.setPageMargins({});
        painter.isActive() ? writer.newPage() : painter.begin(&writer);
        for (const core::Nanos step : one.m_steps) {
            one.paint(painter, 1, step);
            writer.newPage();
        }
        one.paint(painter, 1);
    }
}

} // namespace ui
