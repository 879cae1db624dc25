// Runs the scenario in a file once, as the worker does, against the stand-in for the runtime.

#include "core/scenario/Parser.h"
#include "kernels/executor/Executor.h"

#include <fstream>
#include <iostream>

int main(int argc, char** argv)
try {
    std::ifstream file(argc == 2 ? argv[1] : "");
    const core::Script script =
        unroll(core::scenario::parse(std::string(std::istreambuf_iterator<char>(file), {})));
    kernels::BufferPool pool;
    kernels::Executor executor(script, pool);
    executor.rewind();
    executor.run();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
