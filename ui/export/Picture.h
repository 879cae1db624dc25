#pragma once

#include "ui/export/PictureOptions.h"

#include <QImage>

#include <list>

class QIODevice;

namespace core {
struct Sweep;
}

namespace ui {

/// A chart that stands alone, with its title, GPU, settings, figures, origin and warnings.
/// It can be made and drawn on any thread. It refers to the chart or sweep, which must outlive it.
class Picture {
public:
    Picture(const core::Chart& chart, PictureOptions options);
    /// Of the options, it uses the theme and the size.
    Picture(const core::Sweep& sweep, PictureOptions options);

    QSize size() const { return m_size; }
    /// No larger than `most`, if that is valid. Throws an Error if it would take too much memory.
    QImage image(QSize most = {}) const;
    QByteArray svg() const;
    /// Throws an Error if a playback would have too many pages.
    void writePdf(QIODevice& file) const { writePdf({*this}, file); }
    /// There must be at least one.
    static void writePdf(const std::list<Picture>& pictures, QIODevice& file);

private:
    struct Paragraph {
        QString text;
        QFont font;
        QColor colour;

        int height(double width) const;
    };

    double pageWidth() const;
    double captionBottom(double width) const;
    void addLine(PicturePart part, const std::string& text, const QFont& face,
                 const QColor& colour);
    void addSettings(const std::string& gpu, const std::string& settings);
    void composeChart(const core::Chart& chart);
    void composeStack();
    /// The body needs at least `least` of height, and looks best with `natural`.
    void choosePage(double least, double natural);
    void paint(QPainter& painter, double scale, std::optional<core::Nanos> playhead = {}) const;

    std::string m_origin;
    /// Paints all that is under the caption, from the origin on.
    std::function<void(QPainter&, const QSizeF& room, const PictureOptions&,
                       std::optional<core::Nanos> playhead)>
        m_body;
    std::vector<core::Nanos> m_steps; ///< of a playback
    PictureOptions m_options;
    std::vector<Paragraph> m_caption;
    QSize m_size;
    QSizeF m_page; ///< the same size in the chart's units
};

} // namespace ui
