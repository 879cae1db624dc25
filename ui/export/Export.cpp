#include "ui/Export.h"

#include "core/formats/TraceFile.h"
#include "ui/ScenePainter.h"
#include "ui/Widgets.h"

#include <QPainter>
#include <QSaveFile>

namespace ui {
namespace {

constexpr int pictureWidth = 1200;
constexpr int pictureScale = 2;
constexpr double tallestChart = 4000;

[[noreturn]] void refuse(const QString& path, const std::string& reason)
{
    throw core::Error(core::Fault::BadInput,
                      "Cannot save " + core::printable(path.toStdString(), 400) + ". " + reason);
}

void require(bool succeeded, const QSaveFile& file)
{
    if (!succeeded) {
        refuse(file.fileName(), file.errorString().toStdString() +
                                    ". Choose a folder that you can write to and that has room.");
    }
}

struct Paragraph {
    QString text;
    QFont font;
    QColor colour;

    int height() const
    {
        const QRect room(0, 0, pictureWidth - 2 * pageMargin, 0);
        return QFontMetrics(font).boundingRect(room, Qt::TextWordWrap, text).height() + 4;
    }
};

} // namespace

QImage renderPicture(const core::Chart& chart, core::Span range, const Theme& theme)
{
    const core::Summary& summary = chart.summary;
    std::vector<Paragraph> caption{
        {qt(summary.title + " · " + summary.gpu), font(17, true), theme.text}};
    if (!summary.settings.empty())
        caption.push_back({qt(summary.settings), font(13), theme.muted});
    for (const std::string& warning : summary.warnings)
        caption.push_back({qt(warning), font(13), theme.bad});

    const double natural = core::Layout::naturalHeight(chart);
    const core::Layout layout(chart, pictureWidth, std::min(natural, tallestChart), range);
    if (layout.overflow() > 0)
        caption.push_back({"The lowest rows do not fit in this picture.", font(13), theme.bad});
    int chartTop = pageMargin + 10 + headlineHeight + 10;
    for (const Paragraph& paragraph : caption)
        chartTop += paragraph.height();

    const QSize size(pictureWidth, chartTop + static_cast<int>(layout.legend().bottom()) + 8);
    QImage image(size * pictureScale, QImage::Format_RGB32);
    image.fill(theme.paper);
    QPainter painter(&image);
    painter.scale(pictureScale, pictureScale);
    QRect area(pageMargin, pageMargin, pictureWidth - 2 * pageMargin, size.height());
    for (const Paragraph& paragraph : caption) {
        painter.setFont(paragraph.font);
        painter.setPen(paragraph.colour);
        painter.drawText(area, Qt::TextWordWrap, paragraph.text);
        area.translate(0, paragraph.height());
    }
    paintHeadline(painter, area.translated(0, 10), chart, theme);
    painter.translate(0, chartTop);
    paintChart(painter, layout, theme);
    return image;
}

void exportPicture(const core::Chart& chart, core::Span range, const Theme& theme,
                   const QString& path, const core::Progress& progress)
{
    if (!path.endsWith(".png", Qt::CaseInsensitive))
        refuse(path, "Pictures are written as PNG, so end the name in .png.");
    progress.report(0, "Drawing");
    const QImage image = renderPicture(chart, range, theme);
    progress.report(0.5, "Saving");
    QSaveFile file(path);
    require(file.open(QSaveFile::WriteOnly) && image.save(&file, "PNG"), file);
    progress.throwIfCancelled();
    require(file.commit(), file);
}

void saveTrace(const core::Trace& trace, const QString& path, const core::Progress& progress)
{
    QSaveFile file(path);
    require(file.open(QSaveFile::WriteOnly), file);
    try {
        core::storeTrace(trace, file.handle(), path.endsWith(".gz"), progress);
    } catch (const core::Error& error) {
        progress.throwIfCancelled();
        refuse(path, error.what());
    }
    require(file.commit(), file);
}

void checkWritable(const QString& path)
{
    QSaveFile file(path);
    require(file.open(QSaveFile::WriteOnly), file);
}

} // namespace ui
