#pragma once
// Exam questions made from scenarios. The engine gives every answer, and checks every mistake.

#include "core/base/Progress.h"
#include "core/workload/Workload.h"

namespace core {

inline constexpr int mostQuestions = 40;

enum class Topic : std::uint8_t { Draw, FindMistake, FindRace, AddWaits, SpareSync };
inline constexpr EnumNames<Topic, 5> topicNames{{"draw", "mistake", "race", "waits", "sync"}};

/// What a lecturer chooses of an exam.
struct Paper {
    std::vector<Topic> topics{Topic::Draw, Topic::FindMistake}; ///< they take turns; never empty
    int count = 4;
    std::uint32_t seed = 1;
    std::vector<int> replaced{}; ///< numbers from 1, once for each time; the others stay
    bool isInCuda = false;
    std::string title{};
    int marks = 5; ///< for each question
};

struct Question {
    Topic topic = Topic::Draw;
    std::string task{};
    std::string scenario{}; ///< with no comments, which could give the answer away
    std::string listing{};  ///< that, or the same lines in CUDA
    std::shared_ptr<const Trace> trace{};
    std::string answer{};
    std::shared_ptr<const Trace> mended{}; ///< after what the answer asks for
    std::string mendedListing{};           ///< where the answer has too many lines to name
    std::vector<std::string> working{};    ///< when each bar of the answer runs, and why then
};

/// The same paper gives the same questions on any computer. With no `sources` it makes scenarios
/// up; otherwise it takes each in turn, and varies its params. There are fewer than were asked for
/// if the sources give no more.
std::vector<Question> makeQuestions(std::span<const Workload> sources, const Paper& paper,
                                    const Progress& progress = {});
/// For a paper that came out so short.
std::string describeShortfall(std::size_t questions);

} // namespace core
