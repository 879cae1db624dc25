#include "core/phases/Roles.h"

#include "core/phases/PhaseNames.h"

namespace core {
namespace {

/// Work that fetches no result only prepares work that is this many times as long.
constexpr double preparationFactor = 5;
/// Of a warm-up's kernels, the share that the later work must run too. The others make its data.
constexpr double leastSharedKernels = 0.5;

/// In lower case, each with a space before and after it: " warm up " of "WarmUp".
std::string wordsOf(std::string_view name)
{
    std::string words = " ";
    for (unsigned char before = ' '; const char raw : name) {
        const auto letter = static_cast<unsigned char>(raw);
        if (words.back() != ' ' &&
            (std::isalpha(letter) == 0 || (std::isupper(letter) != 0 && std::islower(before) != 0)))
            words += ' ';
        if (std::isalpha(letter) != 0)
            words += static_cast<char>(std::tolower(letter));
        before = letter;
    }
    return words.back() == ' ' ? words : words + ' ';
}

/// A name says what it holds, by whole words: a swarm is no warm-up.
std::optional<PhaseKind> kindByName(std::string_view name)
{
    const std::string words = wordsOf(name);
    const auto has = [&](std::initializer_list<const char*> marks) {
        return std::ranges::any_of(
            marks, [&](const char* mark) { return words.find(mark) != words.npos; });
    };
    if (has({" warm up", " warmup", " warming ", " prewarm"}) || words == " warm ")
        return PhaseKind::WarmUp;
    if (has({" init ", " initiali", " setup ", " set up "}))
        return PhaseKind::SetUp;
    return std::nullopt;
}

/// A warm-up runs the kernels of later work, but far less of them.
bool rehearses(const Section& early, const Section& work)
{
    // One pass on a single stream, before many on several, is the version to beat.
    const bool isOtherVersion =
        early.downloads && (early.streams.size() == 1) != (work.streams.size() == 1);
    // With no result fetched, its uploads are of data that the later work uses too.
    const bool isLess = early.busy * warmUpFactor <= work.busy ||
                        (!early.downloads && early.kernelTime * warmUpFactor <= work.kernelTime);
    return early.shareOfKernelsIn(work) >= leastSharedKernels && isLess && !isOtherVersion;
}

/// Copies with no kernel serve the kernels, unless they go both ways, as a test of the link does.
bool onlyMovesData(const Section& own, const Section& main)
{
    return own.launches.empty() &&
           ((!main.launches.empty() && std::min(own.bytes[0], own.bytes[1]) == 0) ||
            own.busy * negligibleFactor < main.busy);
}

/// A program times and names what it cares about.
bool isCaredAbout(const Section& own, const Section& main, bool isNamed)
{
    return own.endsWithTimer ||
           (isNamed && (own.downloads || own.kernelTime * negligibleFactor >= main.kernelTime));
}

/// Work that mostly compiles, loads or allocates, or that is slight and yields no data, prepares
/// what follows.
bool prepares(const Section& own, const Section& main)
{
    const bool isSlight = !own.isLoop || own.loadsData() || own.once > own.span.length() / 2;
    return own.bytes[1] < leastDataBytes && isSlight &&
           own.steadyTime() * preparationFactor < main.steadyTime();
}

PhaseKind kindOf(const std::vector<Section>& sections, std::size_t index, std::size_t heaviest,
                 bool isNamed)
{
    const Section& own = sections[index];
    const Section& main = sections[heaviest];
    if (onlyMovesData(own, main))
        return PhaseKind::SetUp;
    if (own.launches.empty() || isCaredAbout(own, main, isNamed))
        return PhaseKind::Work;
    if (std::ranges::any_of(std::span(sections).subspan(index + 1),
                            [&](const Section& later) { return rehearses(own, later); }))
        return PhaseKind::WarmUp;
    // Negligible work is no part of the program's own, before it or after it.
    const bool isNegligible =
        own.busy * negligibleFactor < main.busy &&
        (index < heaviest || own.steadyTime() * negligibleFactor < main.steadyTime());
    return isNegligible || (index < heaviest && prepares(own, main)) ? PhaseKind::SetUp
                                                                     : PhaseKind::Work;
}

} // namespace

std::vector<PhaseKind> kindsOf(const Trace& trace, const std::vector<Section>& sections,
                               const std::vector<NamedPart>& named)
{
    std::vector<std::optional<PhaseKind>> told(sections.size());
    std::ranges::transform(sections, told.begin(), [&](const Section& section) {
        const NamedPart* holder = holderOf(section, named);
        return section.isColdStart || section.isTuning ? PhaseKind::WarmUp
               : holder != nullptr                     ? kindByName(trace.names[holder->name])
                                                       : std::nullopt;
    });
    // No name can leave only negligible work to judge.
    const Index heaviest = std::ranges::max(indicesOf(sections).all(), {}, [&](Index index) {
        const Section& section = sections[index];
        return std::tuple(!section.isColdStart && !section.isTuning,
                          section.steadyTime() / (told[index] ? negligibleFactor : 1), index);
    });
    std::vector<PhaseKind> kinds(sections.size(), PhaseKind::Work);
    for (const Index index : indicesOf(sections).all()) {
        if (index != heaviest)
            kinds[index] = told[index].value_or(kindOf(
                sections, index, heaviest, !givenName(trace, sections[index], named).empty()));
    }
    return kinds;
}

} // namespace core
