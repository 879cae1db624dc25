#include "core/source/CudaSource.h"
#include "tests/support/Scenarios.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace {

/// It has every statement, and names that C++ could not take as they are.
constexpr const char* everything = R"(# A comment that ends in a backslash \
param n = 3
param int = 12MB
let Half = n / 2 # not whole
stream s[0] non-blocking high-priority
for i in 2
  graph g[i]
    a: wait never
    a: upload int * (i + 1)
    a: record up
    b: wait up
    b: kernel EOF 1ms share=50%
    b: function 10us
  end
end
for i in n
  let part = int / n
  s[i % 2]: upload part
  s[i / 2]: kernel new (i + 1) * 100us / Half share=100% / n
  s[i]: record done[i - 1]
  if i >= Half
    größe: wait done[i - 2]
  else
    copy-stream: download 1ms pageable
  end
  if i > 99
    unused: launch nothing
  end
  default: launch g[i % 2]
end
if 1 / 49 * 49 + 0.3 % 0.1 == 1
  s[1]: memset 1MB
end
host: allocate 1MB
thread linux
  host: work 10us
  per-thread: memset 2MiB
  per-thread: copy 1ms / 1000
end
host: join linux
host: wait done[0]
host: upload 1kB
s[0]: download 2000 * 1000 * 1B blocking
s[1]: kernel 1ms
host: sync s[1]
host: free
)";

std::vector<std::string> callsOf(const std::string& command)
{
    std::vector<std::string> calls;
    FILE* output = popen(command.c_str(), "r");
    if (output == nullptr)
        return calls;
    for (std::array<char, 200> line{}; std::fgets(line.data(), line.size(), output) != nullptr;) {
        if (std::string_view(line.data()).starts_with("call "))
            calls.emplace_back(line.data());
    }
    EXPECT_EQ(pclose(output), 0) << command;
    return calls;
}

TEST(ExportedProgram, CompilesAndMakesTheSameCallsAsTheWorker)
{
    const std::string stem =
        std::filesystem::temp_directory_path() / fmt::format("streamscope-export-{}", getpid());
    for (const std::string& text : {std::string(everything), test::RandomScenario(1).text(true),
                                    std::string("default: upload 1MB")}) {
        const core::HostCode parsed = core::scenario::parse(text);
        std::ofstream(stem + ".streams") << text;
        std::ofstream(stem + ".cu") << core::joinLines(cudaSource(parsed, unroll(parsed)).lines);
        const std::vector<std::string> worker =
            callsOf(fmt::format("'" RUN_SCENARIO "' '{}.streams'", stem));
        EXPECT_THAT(worker, testing::Not(testing::IsEmpty()));
        EXPECT_EQ(callsOf(fmt::format("'" NVCC "' -std=c++17 -o '{0}' '{0}.cu' '" STAND_IN_RUNTIME
                                      "' -Xlinker " WRAPPED_CALLS " && '{0}'",
                                      stem)),
                  worker);
    }
    for (const char* ending : {"", ".cu", ".streams"})
        std::filesystem::remove(stem + ending);
}

} // namespace
