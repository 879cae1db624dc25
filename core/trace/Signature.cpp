#include "core/trace/Signature.h"

#include <algorithm>
#include <array>

namespace core {
namespace {

ArgumentKind kindOfType(std::string_view type)
{
    const std::size_t star = type.rfind('*');
    if (star == type.npos || type.find_first_of(">)", star) != type.npos) {
        const bool isInteger =
            std::ranges::any_of(std::array{" int", " long", " short"}, [&](const char* word) {
                return type.ends_with(word) || type == word + 1;
            });
        return isInteger ? ArgumentKind::Integer : ArgumentKind::Other;
    }
    std::string_view target = type.substr(0, star);
    const bool isConst = target.ends_with(" const");
    target.remove_suffix(isConst ? std::string_view(" const").size() : 0);
    return target.ends_with('*') ? ArgumentKind::Indirect
           : isConst             ? ArgumentKind::ConstPointer
                                 : ArgumentKind::PlainPointer;
}

} // namespace

std::vector<ArgumentKind> argumentsOf(std::string_view kernelName)
{
    std::vector<ArgumentKind> kinds;
    if (!kernelName.ends_with(')'))
        return kinds;
    // From the end, since the name before the list can hold brackets of any kind.
    std::size_t end = kernelName.size() - 1;
    int depth = 0;
    for (std::size_t at = end; at-- > 0;) {
        const char sign = kernelName[at];
        if (depth == 0 && (sign == ',' || sign == '(')) {
            kinds.push_back(kindOfType(kernelName.substr(at + 1, end - at - 1)));
            end = at;
            if (sign == '(')
                return {kinds.rbegin(), kinds.rend()};
        }
        depth += sign == ')' || sign == '>' ? 1 : sign == '(' || sign == '<' ? -1 : 0;
    }
    return {};
}

} // namespace core
