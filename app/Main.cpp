// streamscope: the window and the commands. It links no CUDA library, so it starts anywhere.

#include "app/Commands.h"

#include <CLI/CLI.hpp>

#include <span>

namespace {

using namespace std::string_view_literals;
using Command = app::ExitCode (*)(const app::Arguments&);

constexpr const char* exitCodes =
    "Exit codes: 0 done; 1 a result check or threshold failed; 2 bad "
    "arguments or input;\n3 no usable GPU; 4 the run failed. record exits as its program did.";

/// CLI11's own range check lets "nan" through, and every comparison with that would pass.
CLI::Validator between(double least, double most, const std::string& range)
{
    return {[=](const std::string& text) {
                const double value = std::strtod(text.c_str(), nullptr);
                return value >= least && value <= most ? "" : "use a number " + range;
            },
            ""};
}

void declare(CLI::App& program, app::Arguments& arguments, Command& chosen)
{
    const auto add = [&](const char* name, const char* description, Command command) {
        return program.add_subcommand(name, description)->callback([&chosen, command] {
            chosen = command;
        });
    };
    const auto addJson = [&](CLI::App* command) {
        command->add_flag("--json", arguments.json, "Print JSON");
    };
    const auto addRemote = [&](CLI::App* command) {
        CLI::Option* via = command
                               ->add_option("--via", arguments.remote.command,
                                            "Use the GPU behind a command, such as \"ssh gpu-box\"")
                               ->type_name("COMMAND");
        command
            ->add_option("--worker", arguments.remote.worker,
                         "The path of streamscope-worker there")
            ->type_name("PATH")
            ->needs(via);
        return command;
    };
    const auto addDevice = [&](CLI::App* command) {
        addRemote(command);
        command->add_option("--device", arguments.device, "The GPU to use, from 0")
            ->type_name("I")
            ->check(between(0, 1024, "from 0"));
    };
    const auto addTraces = [&](CLI::App* command) {
        command
            ->add_option("FILE", arguments.file,
                         "A trace from Streamscope, nsys, nvprof or PyTorch")
            ->required();
        command->add_option("--baseline", arguments.baseline, "A trace to compare with")
            ->type_name("FILE");
    };

    program.add_option("FILE", arguments.file, "A trace to open in the window");
    program.set_version_flag("--version", "streamscope " STREAMSCOPE_VERSION);
    program.require_subcommand(0, 1);
    program.footer(exitCodes);
    addJson(add("workloads", "List the workloads and their parameters", app::listWorkloads));
    addJson(addRemote(add("device", "Say what the GPUs can do", app::listDevices)));

    CLI::App* run = add("run", "Run a workload on the GPU and report on it", app::runWorkload);
    run->add_option("WORKLOAD", arguments.workload, "An id from 'streamscope workloads'")
        ->required();
    run->add_option("--streams", arguments.streams, "Short for --set streams=N")->type_name("N");
    run->add_option("--set", arguments.assignments, "Set a parameter; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    addDevice(run);
    run->add_option("-o,--output", arguments.output, "Save the trace")->type_name("FILE");
    addJson(run);

    CLI::App* examples =
        add("examples", "Record every workload's examples on the GPU", app::recordExamples);
    examples->add_option("-o,--output", arguments.output, "The folder to write to")
        ->type_name("FOLDER")
        ->required();
    addDevice(examples);

    CLI::App* record =
        add("record", "Trace any CUDA program: record [-o FILE] -- PROGRAM [ARG]...", app::record);
    record
        ->add_option("-o,--output", arguments.output,
                     "The trace to write; trace.sstrace unless given")
        ->type_name("FILE");
    record->add_option("PROGRAM", arguments.program, "The program and its arguments, after --");

    CLI::App* report = add("report", "Print a trace's figures", app::report);
    addTraces(report);
    addJson(report);
    report
        ->add_option("--min-overlap", arguments.leastOverlap,
                     "Exit with 1 if less of the kernel time overlaps copies")
        ->type_name("PERCENT")
        ->check(between(0, 100, "from 0 to 100"));
    report
        ->add_option("--min-speedup", arguments.leastSpeedUp,
                     "Exit with 1 if the speed-up over the baseline is less")
        ->type_name("X")
        ->check(between(0, 1e9, "from 0"));

    CLI::App* picture =
        add("export", "Write a trace as a picture, or for other programs", app::exportFile);
    addTraces(picture);
    picture->add_option("-o,--output", arguments.output, "The file to write")
        ->type_name("OUT.{png,svg,pdf,html,json,csv}")
        ->required();
    picture->add_option("--size", arguments.size, "In pixels; without a height, the rows set it")
        ->type_name("WIDTH[xHEIGHT]");
    picture->add_option("--style", arguments.style, "print is greyscale")
        ->check(CLI::IsMember({"light", "dark", "print"}));
    picture->add_option("--colour-by", arguments.colourBy, "What the bars' colours tell apart")
        ->check(CLI::IsMember({"kind", "stream", "kernel"}));
    picture->add_option("--from", arguments.from, "Where the picture starts, as in 1.5ms")
        ->type_name("TIME");
    picture->add_option("--to", arguments.to, "Where it ends, or 'end'")->type_name("TIME");
    picture->add_option("--rows", arguments.rows, "The rows to show, as in engines,stream-1")
        ->type_name("ROW,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    picture->add_flag("--no-baseline", arguments.withoutBaseline, "Leave out the baseline's rows");
}

int fail(const char* message, app::ExitCode code)
{
    std::cerr << "streamscope: " << message << '\n';
    return code;
}

} // namespace

int main(int argc, char** argv)
try {
    CLI::App program("Streamscope shows how CUDA streams overlap. With no command, it opens the "
                     "window.",
                     "streamscope");
    app::Arguments arguments;
    Command chosen = app::showWindow;
    declare(program, arguments, chosen);
    // The program's arguments must reach it untouched, and CLI11 would split "[a,b]" in two.
    const std::span words(argv, static_cast<std::size_t>(argc));
    const auto dashes =
        argc > 1 && argv[1] == "record"sv ? std::ranges::find(words, "--"sv) : words.end();
    try {
        program.parse(static_cast<int>(dashes - words.begin()), argv);
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? app::Done : app::BadInput;
    }
    if (dashes != words.end())
        arguments.program.insert(arguments.program.end(), dashes + 1, words.end());
    const app::ExitCode code = chosen(arguments);
    if (std::fflush(stdout) != 0)
        return fail("The output could not be written. Check that its disk has room.",
                    app::BadInput);
    return code;
} catch (const core::Error& error) {
    return fail(error.what(), app::exitCodeFor(error.fault()));
} catch (const std::bad_alloc&) {
    return fail(core::outOfMemory, app::RunFailed);
} catch (const std::exception& error) {
    return fail(error.what(), app::RunFailed);
}
