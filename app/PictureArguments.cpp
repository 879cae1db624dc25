#include "app/PictureArguments.h"

#include <fmt/format.h>

namespace app {
namespace {

using core::Error;
using core::Fault;

int pixels(std::string_view text)
{
    const auto count = core::parseCount(text);
    if (!count || *count < ui::smallestPicture || *count > ui::largestPicture) {
        throw Error(Fault::BadInput,
                    fmt::format("--size takes {} to {} pixels each way, as in 1920x1080 or 1600.",
                                ui::smallestPicture, ui::largestPicture));
    }
    return static_cast<int>(*count);
}

core::Nanos instant(const std::string& text, core::Nanos unset, const core::Chart& chart)
{
    const auto time = text.empty()    ? unset
                      : text == "end" ? chart.extent.end
                                      : core::parseDuration(text);
    if (!time || *time < 0)
        throw Error(Fault::BadInput,
                    fmt::format("'{}' is not a time. Write it like 250us, 1.5ms or 2s.",
                                core::printable(text, 40)));
    return *time;
}

} // namespace

ui::PictureOptions pictureOptions(const core::Chart& chart, const Arguments& arguments)
{
    const core::Span work = arguments.withoutBaseline ? chart.workAlone : chart.work;
    ui::PictureOptions options{
        .range = {instant(arguments.from, work.start, chart),
                  instant(arguments.to, work.end, chart)},
        .look = {.colourBy =
                     core::colourByNames.find(arguments.colourBy).value_or(core::ColourBy::Kind)},
        .withBaseline = !arguments.withoutBaseline,
        .theme = arguments.style == "dark"    ? ui::Theme::dark()
                 : arguments.style == "print" ? ui::Theme::print()
                                              : ui::Theme::light(),
        .markers = chart.trace->markers};
    if (options.range.length() <= 0 || options.range.start >= chart.extent.end) {
        throw Error(Fault::BadInput,
                    fmt::format("--from must come before --to, and before the trace ends at {}.",
                                core::formatDuration(chart.extent.end)));
    }
    if (const std::string_view size = arguments.size; !size.empty()) {
        const std::size_t by = size.find('x');
        options.width = pixels(size.substr(0, by));
        options.height = by == std::string_view::npos ? 0 : pixels(size.substr(by + 1));
    }
    if (!arguments.rows.empty())
        options.look.showOnly(chart.rows, arguments.rows);
    return options;
}

} // namespace app
