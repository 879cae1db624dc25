// streamscope: the window and the commands. It links no CUDA library, so it starts anywhere.

#include "app/Commands.h"
#include "core/lesson/Questions.h"

#include <CLI/CLI.hpp>

#include <fmt/format.h>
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

class Declarations {
public:
    Declarations(CLI::App& program, app::Arguments& arguments, Command& chosen)
        : m_program(program), m_arguments(arguments), m_chosen(chosen)
    {
        program.add_option("FILE", arguments.file, "A trace or a scenario to open in the window");
        program.set_version_flag("--version", "streamscope " STREAMSCOPE_VERSION);
        program.require_subcommand(0, 1);
        program.footer(exitCodes);
        addJson(add("workloads", "List the workloads and their parameters", app::listWorkloads));
        declareDevice();
        declareRuns();
        declareRecording();
        declareReport();
        declareWhatIf();
        declareExport();
        declareLessons();
    }

private:
    CLI::App* add(const char* name, const char* description, Command command)
    {
        return m_program.add_subcommand(name, description)->callback([&chosen = m_chosen, command] {
            chosen = command;
        });
    }

    void addJson(CLI::App* command) { command->add_flag("--json", m_arguments.json, "Print JSON"); }

    CLI::Option* addOutput(CLI::App* command, const char* description, const char* type = "FILE")
    {
        return command->add_option("-o,--output", m_arguments.output, description)->type_name(type);
    }

    static CLI::Option* addRepeated(CLI::App* command, const char* name,
                                    std::vector<std::string>& values, const char* description)
    {
        return command->add_option(name, values, description)
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false);
    }

    static void addRemote(CLI::App* command, core::Remote& remote)
    {
        CLI::Option* via = command
                               ->add_option("--via", remote.command,
                                            "Use the GPU behind a command, such as \"ssh gpu-box\"")
                               ->type_name("COMMAND");
        command->add_option("--worker", remote.worker, "The path of streamscope-worker there")
            ->type_name("PATH")
            ->needs(via);
    }

    void addDevice(CLI::App* command)
    {
        addRemote(command, m_arguments.remote);
        command->add_option("--device", m_arguments.device, "The GPU to use, from 0")
            ->type_name("I")
            ->check(between(0, 1024, "from 0"));
    }

    void addProfile(CLI::App* command, const char* description)
    {
        CLI::Option* profile = command->add_option("--profile", m_arguments.profile, description)
                                   ->type_name("NAME|FILE");
        if (CLI::Option* via = command->get_option_no_throw("--via"))
            profile->excludes(via);
        addRepeated(command, "--hardware", m_arguments.hardware,
                    "Change the modelled GPU: copy-engines, link, sms, concurrent-kernels, "
                    "queueing, queues");
    }

    CLI::App* addRun(const char* name, const char* description, Command chosen)
    {
        CLI::App* command = add(name, description, chosen);
        command
            ->add_option("WORKLOAD", m_arguments.workload,
                         "An id from 'streamscope workloads', or a .streams file")
            ->required();
        command->add_option("--streams", m_arguments.streams, "Short for --set streams=N")
            ->type_name("N");
        addRepeated(command, "--set", m_arguments.assignments, "Set a parameter; may be repeated");
        addDevice(command);
        addJson(command);
        return command;
    }

    void addTraces(CLI::App* command)
    {
        command
            ->add_option("FILE", m_arguments.files,
                         "Traces from Streamscope, nsys, nvprof, PyTorch or TensorFlow, or "
                         ".streams files; - is standard input")
            ->required();
        command->add_option("--baseline", m_arguments.baseline, "A trace to compare with")
            ->type_name("FILE");
        command->add_flag("--ideal", m_arguments.withIdeal,
                          "Compare with an ideal GPU of the same speeds");
        addProfile(command, "The GPU to predict a scenario for, as with predict");
        addRepeated(command, "--set", m_arguments.assignments,
                    "Set a scenario's param; may be repeated");
    }

    void addParts(CLI::App* command)
    {
        CLI::Option* phase =
            command->add_option("--phase", m_arguments.phase, "Only this phase, from 1")
                ->type_name("N");
        CLI::Option* range = command
                                 ->add_option("--range", m_arguments.range,
                                              "Only the work of this NVTX range or operator")
                                 ->type_name("NAME")
                                 ->excludes(phase);
        command->add_option("--from", m_arguments.from, "Only from this time on, as in 1.5ms")
            ->type_name("TIME")
            ->excludes(phase, range);
        command->add_option("--to", m_arguments.to, "Only up to this time, or 'end'")
            ->type_name("TIME")
            ->excludes(phase, range);
    }

    void declareDevice()
    {
        CLI::App* device =
            add("device", "Say what the GPUs can do, and whether all is ready for a class",
                app::listDevices);
        addJson(device);
        addDevice(device);
        addProfile(device,
                   "Describe a bundled profile, a saved one or deviceQuery's output instead");
        device->get_option("--hardware")->needs("--profile");
        device
            ->add_flag("--calibrate", m_arguments.calibrate,
                       "Measure the GPU's profile, for predictions")
            ->excludes("--profile");
        device->add_flag("--strict", m_arguments.strict,
                         "Exit with 1 if something would spoil a class");
        addOutput(device, "Save the profile", "PROFILE");
    }

    void declareRuns()
    {
        addOutput(addRun("run", "Run a workload on the GPU and report on it", app::runWorkload),
                  "Save the trace");

        CLI::App* predict =
            addRun("predict", "Predict a workload's timeline, with or without a GPU",
                   app::predictWorkload);
        addProfile(predict, "The GPU to predict for; unless given, this computer's or else h100");
        addOutput(predict, "Save the predicted trace");

        CLI::App* sweep =
            addRun("sweep", "Try a range of settings and advise on the best", app::sweepWorkload);
        addRepeated(sweep, "--vary", m_arguments.varied,
                    "A parameter's values; twice for a heat map")
            ->type_name("KEY=A,B,C...")
            ->required();
        addProfile(sweep, "Predict for this GPU instead of measuring");
        addOutput(sweep, "Save the plot or its points", "OUT.{png,svg,pdf,csv}");
    }

    void declareRecording()
    {
        CLI::App* examples =
            add("examples", "Record every workload's examples on the GPU", app::recordExamples);
        addOutput(examples, "The folder to write to", "FOLDER")->required();
        addDevice(examples);

        CLI::App* record = add(
            "record", "Trace any CUDA program: record [-o FILE] -- PROGRAM [ARG]...", app::record);
        addOutput(record, "The trace to write; trace.sstrace unless given. %r stands for the rank, "
                          "and %p for a process id");
        core::ProgramSpec& spec = m_arguments.program;
        record->add_flag("--lines", spec.withLines, "Note each call's line in your source");
        record->add_flag("--profiler-range", spec.onlyProfilerRange,
                         "Keep only what lies between cudaProfilerStart and cudaProfilerStop");
        record->add_flag("!--no-rates", spec.withRates,
                         "Do not add the link's rates, which may be measured afterwards");
        addRemote(record, spec.remote);
        record->add_option("PROGRAM", spec.command, "The program. All that follows it is its own");

        CLI::App* check = add(
            "check", "Find races by running a program in other orders: check -- PROGRAM [ARG]...",
            app::check);
        addOutput(check, "Also save the trace, with what the check found");
        addJson(check);
        check
            ->add_option("--first", spec.mostOperations,
                         "End each run after so many kernels and copies")
            ->type_name("COUNT")
            ->check(CLI::PositiveNumber);
        addRemote(check, spec.remote);
        check->add_option("PROGRAM", spec.command, "The program. All that follows it is its own");

        CLI::App* trial = add(
            "try", "Apply the findings' cures to a program, and measure: try -- PROGRAM [ARG]...",
            app::tryCures);
        addOutput(trial, "Also save the trace, with what was tried");
        addJson(trial);
        addRepeated(trial, "--fix", spec.causes, "Try only this cause's cure")->type_name("CAUSE");
        trial->add_option("--rounds", spec.rounds, "Time each version so often")
            ->type_name("COUNT")
            ->check(CLI::Range(3, 99));
        addRemote(trial, spec.remote);
        trial->add_option("PROGRAM", spec.command, "The program. All that follows it is its own");

        // An empty group hides it from the help.
        add("record-for-client", "", app::serveRecording)
            ->group("")
            ->add_option("REQUEST", m_arguments.file);
    }

    void declareReport()
    {
        CLI::App* report = add("report", "Print a trace's figures", app::report);
        addTraces(report);
        addParts(report);
        addJson(report);
        addOutput(report, "Also write a table with a row for each file", "TABLE.csv");
        report->add_flag("--require-measured", m_arguments.standard.mustBeMeasured,
                         "Exit with 1 if the trace or its baseline is a prediction");
        report
            ->add_option("--puzzle", m_arguments.puzzle,
                         "Mark each scenario as an answer to this puzzle")
            ->type_name("ID");
        report
            ->add_option("--folder", m_arguments.lessonFolder,
                         "Look for puzzles in this folder too")
            ->type_name("FOLDER");
        report->add_flag("--require-checked", m_arguments.standard.mustBeChecked,
                         "Exit with 1 unless the trace is from a check that found no race");
        report
            ->add_option("--min-overlap", m_arguments.standard.leastOverlap,
                         "Exit with 1 if less of the kernel time overlaps copies")
            ->type_name("PERCENT")
            ->check(between(0, 100, "from 0 to 100"));
        report
            ->add_option("--min-speedup", m_arguments.standard.leastSpeedUp,
                         "Exit with 1 if the speed-up over the baseline is less")
            ->type_name("X")
            ->check(between(0, 1e9, "from 0"));
    }

    void declareWhatIf()
    {
        CLI::App* whatIf = add(
            "what-if", "Simulate a trace again, with fixes, edits or other hardware", app::whatIf);
        whatIf
            ->add_option("FILE", m_arguments.file,
                         "A trace from Streamscope, nsys, nvprof or PyTorch")
            ->required();
        addRepeated(whatIf, "--fix", m_arguments.fixes,
                    "A cause that 'report' names; may be repeated")
            ->type_name("CAUSE");
        addRepeated(whatIf, "--edit", m_arguments.edits,
                    "Change the program; may be repeated: kernel-time=0.5, kernel-time:NAME=0.5, "
                    "copy-time=0.5, host-time=0.5, memory=pinned, copies=async, sync=drop, "
                    "wait=drop, chunks=8, streams=4, order=depth|breadth, graph, stream:NAME=new, "
                    "priority:stream-3=high, leave-out:NAME");
        addParts(whatIf);
        addProfile(whatIf, "Move the trace to this GPU");
        whatIf->add_flag("--saved-edits", m_arguments.savedEdits,
                         "Start from the edits that the window saved with the trace");
        whatIf->add_flag("--best-plan", m_arguments.bestPlan,
                         "Add the shortest list of edits within 5% of the best found");
        whatIf
            ->add_flag("--assume-independent", m_arguments.assumesIndependence,
                       "Let the best plan use edits whose safety the buffers do not settle")
            ->needs("--best-plan");
        whatIf->add_flag("--worth", m_arguments.worth,
                         "Rank kernels, copies and the host's work by what halving each gains");
        addOutput(whatIf, "Save the simulated trace");
        addJson(whatIf);
    }

    void declareExport()
    {
        CLI::App* picture =
            add("export", "Write a trace as a picture, or for other programs", app::exportFile);
        addTraces(picture);
        addOutput(picture, "The file to write", "OUT.{png,svg,pdf,html,json,csv,streams,cu}")
            ->required();
        picture
            ->add_option("--size", m_arguments.size, "In pixels; without a height, the rows set it")
            ->type_name("WIDTH[xHEIGHT]");
        picture->add_option("--style", m_arguments.style, "print is greyscale")
            ->check(CLI::IsMember({"light", "dark", "print"}));
        picture
            ->add_option("--colour-by", m_arguments.colourBy, "What the bars' colours tell apart")
            ->check(CLI::IsMember({"kind", "stream", "kernel"}));
        addParts(picture);
        picture->add_flag("--step", m_arguments.oneStep,
                          "Write one typical step of the phase as a scenario");
        picture->add_flag("--calls", m_arguments.ofCalls, "Write the host's calls into the .csv");
        picture->add_flag("--true-time", m_arguments.trueTime,
                          "Do not fold the long pauses between phases");
        addRepeated(picture, "--rows", m_arguments.rows, "The rows to show, as in engines,stream-1")
            ->type_name("ROW,...")
            ->delimiter(',');
        picture->add_flag("--no-baseline", m_arguments.withoutBaseline,
                          "Leave out the baseline's rows");
        addFigureOptions(picture);
    }

    void addFigureOptions(CLI::App* picture)
    {
        picture
            ->add_option("--preset", m_arguments.preset,
                         "Sets the size, the type, the style and what is hidden")
            ->check(CLI::IsMember({"slide", "column"}));
        picture->add_option("--type-size", m_arguments.typeSize, "Against the picture's width")
            ->type_name("PERCENT")
            ->check(between(50, 400, "from 50 to 400"));
        picture->add_option("--title", m_arguments.title, "In place of the usual one")
            ->type_name("TEXT");
        picture->add_option("--caption", m_arguments.caption, "In place of the settings")
            ->type_name("TEXT");
        addRepeated(picture, "--label", m_arguments.labels, "A run's name; once for each file")
            ->type_name("TEXT");
        addRepeated(picture, "--hide", m_arguments.hidden, "Parts to leave out")
            ->type_name("PART,...")
            ->delimiter(',')
            ->check(CLI::IsMember({"title", "settings", "figures", "legend", "findings"}));
        picture->add_option("--search", m_arguments.search, "Fade the bars whose names lack this")
            ->type_name("TEXT");
        picture
            ->add_option("--explain", m_arguments.explained,
                         "Draw why this operation waited, from 1 by start")
            ->type_name("N");
        picture->add_flag("--critical-path", m_arguments.showsPath,
                          "Fade the bars that are not on it");
        picture->add_flag("--blank", m_arguments.isBlank, "Only the rows and a grid, to draw on");
        picture->add_flag("--playback", m_arguments.isPlayback, "Give a PDF a page for each step");
    }

    void declareLessons()
    {
        CLI::App* lessons = add("lessons", "List the lessons, check your own, or write a handout",
                                app::listLessons);
        addJson(lessons);
        lessons
            ->add_option("--folder", m_arguments.lessonFolder,
                         "Also read the lessons in this folder")
            ->type_name("FOLDER");
        CLI::Option* handout =
            lessons
                ->add_option("--handout", m_arguments.handout,
                             "Write this lesson, from recordings and predictions")
                ->type_name("ID")
                ->excludes("--json");
        handout->needs(addOutput(lessons, "The handout to write", "OUT.pdf")->needs(handout));
        lessons
            ->add_flag("--no-answers", m_arguments.withoutAnswers,
                       "Leave out the answers, and the charts that give them")
            ->needs(handout);

        CLI::App* site =
            add("site", "Write one web page with the lessons, the scenario editor and a viewer",
                app::writeSite);
        site->add_option("--folder", m_arguments.lessonFolder, "Add the lessons in this folder")
            ->type_name("FOLDER");
        addOutput(site, "The page to write", "OUT.html")->required();

        CLI::App* exam = add("exam", "Write exam questions, with their key", app::writeExam);
        exam->add_option("FILE", m_arguments.files,
                         "Scenarios to vary; without any, it makes some up");
        addOutput(exam, "The questions to write", "OUT.pdf")->required();
        exam->add_option("--key", m_arguments.key, "The answers to write; OUT-key.pdf unless given")
            ->type_name("KEY.pdf");
        exam->add_option("--count", m_arguments.paper.count, "How many questions")
            ->type_name("N")
            ->check(
                between(1, core::mostQuestions, fmt::format("from 1 to {}", core::mostQuestions)));
        exam->add_option("--seed", m_arguments.paper.seed, "The same seed gives the same questions")
            ->type_name("N");
        exam->add_option("--topics", m_arguments.topics, "The kinds of question, which take turns")
            ->delimiter(',')
            ->allow_extra_args(false)
            ->check(CLI::IsMember({"draw", "mistake", "race", "waits", "sync"}));
        exam->add_option("--replace", m_arguments.paper.replaced,
                         "Put another question in this place")
            ->type_name("N")
            ->allow_extra_args(false)
            ->check(between(1, core::mostQuestions, "a question's number"));
        exam->add_option("--title", m_arguments.paper.title, "The paper's title");
        exam->add_option("--marks", m_arguments.paper.marks, "For each question")
            ->type_name("N")
            ->check(between(1, 100, "from 1 to 100"));
        exam->add_flag("--cuda", m_arguments.paper.isInCuda, "Show the programs in CUDA");
    }

    CLI::App& m_program;
    app::Arguments& m_arguments;
    Command& m_chosen;
};

/// For a command that runs a program, our words end at "--" or at the program's name.
std::size_t countOwnWords(const CLI::App& program, std::span<char*> words)
{
    const auto named = program.get_subcommands([&](const CLI::App* command) {
        return words.size() > 1 && command->check_name(words[1]) &&
               command->get_option_no_throw("PROGRAM") != nullptr;
    });
    if (named.empty())
        return words.size();
    std::size_t count = 2;
    while (count < words.size() && words[count][0] == '-' && words[count] != "--"sv) {
        const CLI::Option* option = named.front()->get_option_no_throw(words[count]);
        count += option != nullptr && option->get_items_expected_max() > 0 ? 2U : 1U;
    }
    return std::min(count, words.size());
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
    const Declarations declared(program, arguments, chosen);
    // The program's arguments must reach it untouched, and CLI11 would split "[a,b]" in two.
    const std::span words(argv, static_cast<std::size_t>(argc));
    const std::size_t own = countOwnWords(program, words);
    try {
        program.parse(static_cast<int>(own), argv);
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? app::Done : app::BadInput;
    }
    if (const auto rest = words.subspan(own); !rest.empty())
        arguments.program.command.assign(rest.begin() + (rest[0] == "--"sv ? 1 : 0), rest.end());
    app::refuseToReplaceInputs(arguments);
    const app::ExitCode code = chosen(arguments);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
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
