#pragma once
// Exam questions made from scenarios. The engine gives every answer, and checks every mistake.

#include "core/base/Progress.h"
#include "core/workload/Workload.h"

namespace core {

inline constexpr int mostQuestions = 40;

struct Question {
    enum class Kind { Draw, FindMistake };

    Kind kind = Kind::Draw;
    std::string task{};
    std::string scenario{}; ///< with no comments, which could give the answer away
    std::shared_ptr<const Trace> trace{};
    std::string answer{};
    std::shared_ptr<const Trace> mended{}; ///< without the mistake
};

/// The two kinds take turns. The same seed gives the same questions on any computer. With no
/// `sources` it makes scenarios up; otherwise it takes each in turn, and varies its params.
std::vector<Question> makeQuestions(std::span<const Workload> sources, int count,
                                    std::uint32_t seed, const Progress& progress = {});

} // namespace core
