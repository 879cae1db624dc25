#include "core/trace/Names.h"

#include <fmt/ranges.h>
#include <set>

namespace core {

namespace {

/// The identifiers and numbers in a name, in order.
std::vector<std::string_view> wordsOf(std::string_view name)
{
    constexpr std::string_view signs = " <>(),:*&{}[]";
    std::vector<std::string_view> words;
    for (std::size_t from = name.find_first_not_of(signs); from != name.npos;) {
        const std::size_t to = std::min(name.find_first_of(signs, from), name.size());
        words.push_back(name.substr(from, to - from));
        from = name.find_first_not_of(signs, to);
    }
    return words;
}

/// For each of these names, the few words that tell it from the others.
std::vector<std::string> differences(const Trace& trace, const std::vector<Index>& group)
{
    constexpr std::size_t mostWords = 3;
    std::vector<std::string> marks(group.size());
    if (group.size() == 1)
        return marks;
    std::vector<std::vector<std::string_view>> lists;
    std::map<std::string_view, std::size_t> holders;
    for (const Index name : group) {
        const auto& words = lists.emplace_back(wordsOf(trace.names[name]));
        for (const std::string_view word : std::set(words.begin(), words.end()))
            ++holders[word];
    }
    // Instances of one template with as many arguments differ place by place. In other groups, the
    // rarest word that is more than a number says most, as "CUDAFunctor_add" does.
    const bool isAligned = std::ranges::all_of(
        lists, [&](const auto& words) { return words.size() == lists.front().size(); });
    std::vector<bool> varies(lists.front().size());
    for (std::size_t place = 0; isAligned && place < varies.size(); ++place)
        varies[place] = std::ranges::any_of(
            lists, [&](const auto& words) { return words[place] != lists.front()[place]; });
    const auto commonness = [&](std::string_view word) {
        return std::tuple(holders[word] == group.size(), word.size() < 4, holders[word]);
    };
    for (std::size_t i = 0; i < group.size(); ++i) {
        std::vector<std::string_view> chosen;
        for (std::size_t place = 0; place < varies.size() && chosen.size() < mostWords; ++place) {
            if (varies[place])
                chosen.push_back(lists[i][place]);
        }
        if (!isAligned && !lists[i].empty()) {
            const std::string_view rarest = std::ranges::min(lists[i], {}, commonness);
            chosen.assign(holders[rarest] < group.size() ? 1 : 0, rarest);
        }
        marks[i] = printable(fmt::format("{}", fmt::join(chosen, ", ")), 48);
    }
    return marks;
}

} // namespace

std::string shortKernelName(std::string_view name)
{
    // A template's name starts with its return type, which can be a template too.
    if (const std::size_t type = name.find(">::type ");
        name.starts_with("std::enable_if") && type != name.npos)
        name.remove_prefix(name.find(' ', type) + 1);
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    if (const std::size_t at = name.find(anonymous); at < name.find('<') && at == name.find('('))
        name.remove_prefix(at + anonymous.size());
    std::string_view bare = name.substr(0, name.find_first_of("<("));
    bare.remove_prefix(bare.find_last_of(" :") + 1);
    return printable(bare.empty() ? name : bare, 80);
}

std::vector<std::string> distinctKernelNames(const Trace& trace)
{
    std::vector<bool> isKernel(trace.names.size());
    for (const Operation& op : trace.operations) {
        if (op.name != none)
            isKernel[op.name] = true;
    }
    std::map<std::string, std::vector<Index>> groups;
    for (const Index name : indicesOf(trace.names).all()) {
        if (isKernel[name])
            groups[shortKernelName(trace.names[name])].push_back(name);
    }
    std::vector<std::string> names(trace.names.size());
    for (const auto& [shared, group] : groups) {
        const std::vector<std::string> marks = differences(trace, group);
        std::map<std::string, int> uses;
        for (std::size_t i = 0; i < group.size(); ++i) {
            std::string& name = names[group[i]] =
                marks[i].empty() ? shared : fmt::format("{}<{}>", shared, marks[i]);
            if (const int use = ++uses[name]; use > 1)
                name += fmt::format(" #{}", use);
        }
    }
    return names;
}

bool isCollective(std::string_view kernelName)
{
    if (kernelName.starts_with("void "))
        kernelName.remove_prefix(5);
    return kernelName.starts_with("nccl") || kernelName.starts_with("rccl");
}

Collectives::Collectives(const Trace& trace)
{
    for (const std::string& name : trace.names)
        m_byName.push_back(isCollective(name));
}

std::string operationName(const Trace& trace, const Operation& op)
{
    if (op.name != none && trace.names[op.name] != operationNames[op.kind])
        return "kernel " + shortKernelName(trace.names[op.name]);
    return (op.kind == OperationKind::Upload ? "an " : "a ") + std::string(operationNames[op.kind]);
}

} // namespace core
