#include "core/lesson/ExamCuda.h"

#include "core/scenario/Parser.h"

#include <fmt/ranges.h>

#include <iterator>
#include <sstream>

namespace core {
namespace {

using WordList = std::vector<std::string>;

WordList wordListOf(const std::string& text)
{
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

std::string spaced(std::span<const std::string> words)
{
    return fmt::format("{}", fmt::join(words, " "));
}

/// What follows a verb: its amount or name, its flags, and its buffers.
struct Tail {
    WordList plain;
    WordList reads;
    WordList writes;
    std::string share;
    bool isPageable = false;
    bool isBlocking = false;

    explicit Tail(std::span<const std::string> words)
    {
        WordList* list = &plain;
        for (const std::string& word : words) {
            if (word == "reads" || word == "writes")
                list = word == "reads" ? &reads : &writes;
            else if (word == "pageable" || word == "blocking")
                (word == "pageable" ? isPageable : isBlocking) = true;
            else if (word.starts_with("share="))
                share = word;
            else
                list->push_back(word);
        }
    }

    std::string uses() const
    {
        return (reads.empty() ? "" : ", reads " + spaced(reads)) +
               (writes.empty() ? "" : ", writes " + spaced(writes));
    }
};

std::string copyCall(const std::string& stream, bool isUpload, const Tail& tail)
{
    // One name for all other buffers would look like a race.
    const auto named = [](const WordList& given) { return given.empty() ? "…" : spaced(given); };
    return fmt::format("cudaMemcpy{}({}, {}, {}, {}{});{}", stream.empty() ? "" : "Async",
                       named(tail.writes), named(tail.reads), spaced(tail.plain),
                       isUpload ? "cudaMemcpyHostToDevice" : "cudaMemcpyDeviceToHost",
                       stream.empty() ? "" : ", " + stream, tail.isPageable ? " // pageable" : "");
}

std::optional<std::string> blackboardCall(const std::string& who, const std::string& verb,
                                          const Tail& tail)
{
    const bool isHost = who == "host";
    const auto streamOf = [](const std::string& name) {
        return name == "default" ? "0" : name == "per-thread" ? "cudaStreamPerThread" : name;
    };
    const std::string stream = isHost ? "" : streamOf(who);
    const std::string rest = spaced(tail.plain);
    if ((verb == "upload" || verb == "download") && !tail.isBlocking)
        return copyCall(stream, verb == "upload", tail);
    if (verb == "kernel")
        return fmt::format("kernel<<<grid, block{}>>>(…); // {}{}{}",
                           stream == "0" ? "" : ", 0, " + stream, rest,
                           tail.share.empty() ? "" : ", " + tail.share, tail.uses());
    if (verb == "work")
        return fmt::format("workOnTheHost(); // {}{}", rest, tail.uses());
    if (verb == "record")
        return fmt::format("cudaEventRecord({}, {});", rest, stream);
    if (verb == "wait")
        return isHost ? fmt::format("cudaEventSynchronize({});", rest)
                      : fmt::format("cudaStreamWaitEvent({}, {});", stream, rest);
    if (verb == "sync")
        return rest.empty() ? "cudaDeviceSynchronize();"
                            : fmt::format("cudaStreamSynchronize({});", streamOf(rest));
    return std::nullopt;
}

std::optional<std::string> blackboardLine(const std::string& line)
{
    const std::size_t colon = line.find(':');
    const WordList words = wordListOf(line.substr(colon + 1));
    if (words.empty())
        return std::nullopt;
    const std::span<const std::string> rest = std::span(words).subspan(1);
    if (colon != std::string::npos)
        return blackboardCall(spaced(wordListOf(line.substr(0, colon))), words[0], Tail(rest));
    if (words[0] == "for" && rest.size() > 2)
        return fmt::format("for (int {0} = 0; {0} < {1}; ++{0}) {{", rest[0],
                           spaced(rest.subspan(2)));
    if (words[0] == "if")
        return fmt::format("if ({}) {{", spaced(rest));
    if (words[0] == "param" || words[0] == "let")
        return fmt::format("auto {};", spaced(rest));
    if (words[0] == "else" || words[0] == "end")
        return words[0] == "else" ? "} else {" : "}";
    return std::nullopt;
}

} // namespace

std::optional<std::string> asBlackboardCuda(const std::string& scenario)
{
    std::vector<std::string> lines = splitLines(scenario);
    for (std::string& line : lines) {
        const std::optional<std::string> statement = blackboardLine(line);
        if (!statement)
            return std::nullopt;
        line.replace(line.find_first_not_of(" \t"), line.size(), *statement);
    }
    return joinLines(lines);
}

} // namespace core
