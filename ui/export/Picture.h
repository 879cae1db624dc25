#pragma once

#include "core/chart/Layout.h"
#include "ui/Theme.h"

#include <QImage>

class QIODevice;

namespace core {
struct Sweep;
}

namespace ui {

inline constexpr int smallestPicture = 200;
inline constexpr int largestPicture = 16'000; ///< pixels each way

struct PictureOptions {
    core::Span range{0, 1};
    core::Look look{};
    bool withBaseline = true;
    Theme theme = Theme::light();
    int width = 2400;
    int height = 0; ///< 0 gives the rows the room that they need
    std::vector<core::Marker> markers{};
};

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
    void writePdf(QIODevice& file) const;

private:
    struct Paragraph {
        QString text;
        QFont font;
        QColor colour;

        int height(double width) const;
    };

    double captionBottom(double width) const;
    /// The body needs at least `least` of height, and looks best with `natural`.
    void choosePage(double least, double natural);
    void paint(QPainter& painter, double scale) const;

    core::Origin m_origin;
    /// Paints all that is under the caption, from the origin on.
    std::function<void(QPainter&, const QSizeF& room, const PictureOptions&)> m_body;
    PictureOptions m_options;
    std::vector<Paragraph> m_caption;
    QSize m_size;
    QSizeF m_page; ///< the same size in the chart's units
};

} // namespace ui
