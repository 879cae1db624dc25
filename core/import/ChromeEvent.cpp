#include "core/import/ChromeEvent.h"

namespace core {
namespace {

using simdjson::ondemand::json_type;

std::array<std::uint32_t, 3> dimensions(JsonValue value)
{
    std::array<std::uint32_t, 3> sizes{1, 1, 1};
    if (value.type() != json_type::array)
        return sizes;
    for (std::size_t i = 0; JsonValue size : value.get_array()) {
        const std::uint32_t count = low32(lastInteger(scalarText(size)));
        if (i < sizes.size())
            sizes[i++] = count;
    }
    return sizes;
}

} // namespace

std::string_view scalarText(JsonValue value)
{
    // PyTorch may write a bare inf, which has no type.
    json_type type{};
    if (value.type().get(type) != simdjson::SUCCESS ||
        (type != json_type::string && type != json_type::number))
        return "";
    const std::string_view token = value.raw_json_token();
    if (type == json_type::number)
        return token.substr(0, token.find_first_of(" \t\r\n"));
    // Half of a surrogate pair cannot be unescaped, and stays as it is written.
    std::string_view text;
    return value.get_string().get(text) == simdjson::SUCCESS
               ? text
               : token.substr(1, token.rfind('"') - 1);
}

std::int64_t lastInteger(std::string_view text)
{
    return parseDecimal(text.substr(text.rfind(' ') + 1), 0).value_or(Decimal()).value;
}

ChromeEvent::ChromeEvent(JsonValue object)
{
    eachField(object, [&](std::string_view key, JsonValue value) {
        if (key == "args" && value.type() == json_type::object) {
            eachField(value, [&](std::string_view inner, JsonValue argument) {
                takeArgument(inner, argument);
            });
            return;
        }
        for (const auto& [known, field] :
             {std::pair<std::string_view, std::string_view*>("ph", &phase),
              {"cat", &category},
              {"name", &name},
              {"ts", &start},
              {"dur", &duration},
              {"pid", &pid},
              {"tid", &tid}}) {
            if (key == known)
                *field = scalarText(value);
        }
    });
}

void ChromeEvent::takeArgument(std::string_view key, JsonValue value)
{
    if (key == "grid" || key == "block") {
        (key == "grid" ? shape.grid : shape.block) = dimensions(value);
        return;
    }
    const std::string_view text = scalarText(value);
    if (key == "correlation")
        correlation = lastInteger(text);
    else if (key == "device" || key == "inDevice")
        device = text;
    else if (key == "stream")
        stream = text;
    else if (key == "context" || key == "inContext")
        context = lastInteger(text);
    else if (key == "process")
        process = lastInteger(text);
    else if (key == "bytes")
        bytes = byteCount(lastInteger(text));
    else if (key == "registers per thread")
        shape.registers = low32(lastInteger(text));
    else if (key == "shared memory")
        shape.sharedBytes = low32(lastInteger(text));
    else if (key == "wait_on_stream")
        awaitedStream = lastInteger(text);
    else if (key == "wait_on_cuda_event_record_corr_id")
        awaitedRecord = lastInteger(text);
    else if (key == "name")
        label = text;
    else if (key == "memcpy_details" && text.find("size:") != std::string_view::npos)
        bytes = byteCount(lastInteger(
            text.substr(0, text.find(' ', text.find("size:"))).substr(text.find("size:") + 5)));
    else
        isFromRocprof |= key == "BeginNs";
}

} // namespace core
