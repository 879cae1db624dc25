// Conjugate gradients with a kernel for each loop: many small steps, so the calls cost the most.

#include "core/workload/Arithmetic.h"
#include "core/workload/Lattice.h"
#include "core/workload/builtin/Common.h"
#include "core/workload/builtin/Table.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

namespace core {
namespace {

constexpr ElementType complexType{"Complex", sizeof(Complex)};
constexpr ElementType doubleType{"double", sizeof(double)};
/// With a condition number of 13, this many bring the relative residual under 3e-7.
constexpr int iterationCount = 30;
constexpr double largestResidual = 1e-6;

struct Lattice {
    int side;
    int depth;

    /// From an id such as "32x32x64".
    explicit Lattice(const Settings& settings)
        : side(std::stoi(settings.choice("lattice"))),
          depth(std::stoi(
              settings.choice("lattice").substr(settings.choice("lattice").rfind('x') + 1)))
    {
    }

    int sites() const { return side * side * depth; }
};

Complex source(std::int64_t index)
{
    return {fraction(index, 0), fraction(index, 1)};
}

void fillSources(void* data, std::int64_t first, std::int64_t last)
{
    for (std::int64_t i = first; i < last; ++i)
        static_cast<Complex*>(data)[i] = source(i);
}

/// An array on the GPU and, if it is ever copied, on the host.
struct Array {
    Pointer gpu;
    Pointer host;
    Formula count;

    Array operator+(const Formula& offset) const { return {gpu + offset, host + offset, count}; }
};

class SolveWriter {
public:
    SolveWriter(CodeBuilder& code, const Settings& settings)
        : m_code(code),
          m_copiesAround(settings.is("method", "copy-each")),
          m_n(code.constant("n", Lattice(settings).sites())),
          m_side(code.constant("side", Lattice(settings).side)),
          m_depth(code.constant("depth", Lattice(settings).depth)),
          m_blocks(code.constant("blocks", Lattice(settings).sites() / blockThreads))
    {
        const std::int64_t all = Lattice(settings).sites() * settings.number("streams");
        m_b = array({"b", complexType, Location::Pinned, all, fillSources}, "gpuB", m_n);
        m_x = array({"x", complexType, Location::Pinned, all, nullptr, true}, "gpuX", m_n);
        m_r = array({"r", complexType, Location::Pinned, all}, "gpuR", m_n);
        m_p = array({"p", complexType, Location::Pinned, all}, "gpuP", m_n);
        m_q = array({"q", complexType, Location::Pinned, all}, "gpuQ", m_n);
        m_sums = array({"sums", doubleType, Location::Pinned, 3 * all / blockThreads}, "gpuSums",
                       m_blocks);
    }

    void write(const Formula& s)
    {
        m_stream = s;
        const Formula at = m_code.let("at", s * m_n);
        const auto [b, x, r, p, q] = std::array{m_b + at, m_x + at, m_r + at, m_p + at, m_q + at};
        // Each solve has three sums: r·r of this turn and of the next, which swap places, and p·q.
        const Formula sums = m_code.let("sumsAt", s * 3 * m_blocks);
        const Array pq = m_sums + m_code.let("pq", sums + m_blocks * 2);
        if (!m_copiesAround)
            m_code.copyAsync(b.gpu, b.host, m_n, s);
        run("startSolve", {x, r, p}, {}, {b});
        run("dot", {m_sums + sums}, {}, {r, r});
        m_code.loop("k", iterationCount, [&](const Formula& k) {
            const Array rr = m_sums + m_code.let("rr", sums + k % 2 * m_blocks);
            const Array next = m_sums + m_code.let("next", sums + (k + 1) % 2 * m_blocks);
            run("applyMatrix", {q}, {}, {p}, {m_side, m_depth});
            run("dot", {pq}, {}, {p, q});
            run("descend", {}, {m_x + at, m_r + at}, {p, q, rr, pq});
            run("dot", {next}, {}, {r, r});
            run("newDirection", {}, {m_p + at}, {r, rr, next});
        });
        if (!m_copiesAround)
            m_code.copyAsync(x.host, x.gpu, m_n, s);
    }

private:
    using Arrays = std::vector<Array>;

    Array array(const Buffer& onHost, const char* gpuName, const Formula& count)
    {
        const bool copied = m_copiesAround || onHost.fill != nullptr || onHost.isResult;
        const Pointer host = copied ? m_code.buffer(onHost) : Pointer();
        return {m_code.buffer({gpuName, onHost.type, Location::Device, onHost.count}), host, count};
    }

    /// The kernel takes the arrays in the order given here.
    void run(std::string_view kernel, Arrays written, const Arrays& updated, const Arrays& read,
             std::vector<Formula> numbers = {})
    {
        std::ranges::copy(updated, std::back_inserter(written));
        Arrays arguments = written;
        std::ranges::copy(read, std::back_inserter(arguments));
        std::vector<Pointer> pointers(arguments.size());
        std::ranges::transform(arguments, pointers.begin(), &Array::gpu);

        for (std::size_t i = written.size() - updated.size();
             m_copiesAround && i < arguments.size(); ++i) {
            // dot(r, r) needs r only once.
            if (kernel != "dot" || pointers[i].buffer != pointers[i - 1].buffer)
                m_code.copy(arguments[i].gpu, arguments[i].host, arguments[i].count);
        }
        std::vector<Touch> touches(arguments.size());
        for (std::size_t i = 0; i < arguments.size(); ++i)
            touches[i] = {arguments[i].gpu, arguments[i].count, i < written.size()};
        m_code.launch({kernel,
                       m_blocks,
                       blockThreads,
                       m_stream,
                       pointers,
                       std::move(numbers),
                       {m_n},
                       0,
                       std::move(touches)});
        for (std::size_t i = 0; m_copiesAround && i < written.size(); ++i)
            m_code.copy(written[i].host, written[i].gpu, written[i].count);
    }

    CodeBuilder& m_code;
    bool m_copiesAround;
    Formula m_n, m_side, m_depth, m_blocks, m_stream;
    Array m_b, m_x, m_r, m_p, m_q, m_sums;
};

HostCode write(const Settings& settings)
{
    CodeBuilder code;
    const Formula streams = code.streams(settings.number("streams"));
    SolveWriter solve(code, settings);
    if (settings.is("method", "graph")) {
        code.loop("s", streams,
                  [&](const Formula& s) { code.capture(s, s, [&] { solve.write(s); }); });
        code.loop("s", streams, [&](const Formula& s) { code.launchGraph(s, s); });
    } else {
        code.loop("s", streams, [&](const Formula& s) { solve.write(s); });
    }
    return std::move(code).finish();
}

/// |b − A x| / |b| for the solve whose sources start at `first`.
double residual(const Lattice& lattice, const Complex* x, std::int64_t first)
{
    double left = 0;
    double whole = 0;
    for (int site = 0; site < lattice.sites(); ++site) {
        const Complex b = source(first + site);
        const Complex difference = b + -1.0 * matrixRow(x, site, lattice.side, lattice.depth);
        left += inner(difference, difference);
        whole += inner(b, b);
    }
    return std::sqrt(left / whole);
}

Verdict check(const Settings& settings, const Results& results)
{
    const Lattice lattice(settings);
    const auto x = results.as<Complex>(0);
    double worst = 0;
    for (std::int64_t first = 0; first < std::ssize(x); first += lattice.sites()) {
        const double found = residual(lattice, x.data() + first, first);
        if (!(found <= largestResidual)) // also for a result that is not a number
            return {false,
                    fmt::format("The CPU finds a residual of {:.1e}, over the limit of {:.0e}.",
                                found, largestResidual)};
        worst = std::max(worst, found);
    }
    return {true, fmt::format("The CPU finds a relative residual of {:.1e}.", worst)};
}

/// The same iterations as the kernels make, as plain loops on one core.
Nanos timeOnCpu(const Lattice& lattice)
{
    const auto n = static_cast<std::size_t>(lattice.sites());
    std::vector<Complex> x(n), r(n), q(n);
    fillSources(r.data(), 0, lattice.sites());
    std::vector<Complex> p = r;
    const auto dot = [](const auto& a, const auto& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(), inner);
    };

    const auto start = std::chrono::steady_clock::now();
    double rr = dot(r, r);
    for (int k = 0; k < iterationCount; ++k) {
        for (std::size_t i = 0; i < n; ++i)
            q[i] = matrixRow(p.data(), static_cast<int>(i), lattice.side, lattice.depth);
        const double alpha = rr / dot(p, q);
        for (std::size_t i = 0; i < n; ++i) {
            x[i] = x[i] + alpha * p[i];
            r[i] = r[i] + -alpha * q[i];
        }
        const double next = dot(r, r);
        for (std::size_t i = 0; i < n; ++i)
            p[i] = r[i] + next / rr * p[i];
        rr = next;
    }
    const std::chrono::nanoseconds time = std::chrono::steady_clock::now() - start;
    if (!(residual(lattice, x.data(), 0) <= largestResidual))
        throw std::logic_error("the CPU's solve did not converge");
    return time.count();
}

std::vector<Metric> measure(const Settings& settings, const Timing& timing)
{
    const Metric gpu =
        timeEach("gpu_solve_ns", "per solve, untraced", timing, settings.number("streams"));
    if (timing.predicted)
        return {gpu}; // the CPU's time would be a measurement among predictions
    const Lattice lattice(settings);
    const Nanos cpu = std::min(timeOnCpu(lattice), timeOnCpu(lattice));
    return {gpu,
            {"cpu_solve_ns", static_cast<double>(cpu), formatDuration(cpu), "on one CPU core"}};
}

} // namespace

Workload solverWorkload()
{
    return {
        .id = "solver",
        .title = "Conjugate-gradient solver",
        .question = "I made each loop a kernel. Why is it slower than the CPU?",
        .parameters =
            {choiceParameter("method", "Method",
                             "Copying around every kernel pays for many copies in each iteration. "
                             "Keeping the data on the GPU pays for the launches. A graph launches "
                             "all of them with one call.",
                             {{"copy-each", "Copy around every kernel"},
                              {"resident", "Keep data on the GPU"},
                              {"graph", "CUDA graph"}}),
             choiceParameter("lattice", "Lattice",
                             "One complex unknown at each site. The CPU's time grows with it and "
                             "the GPU's hardly does, so they cross.",
                             {{"8x8x8", "8 × 8 × 8"},
                              {"8x8x16", "8 × 8 × 16"},
                              {"16x16x16", "16 × 16 × 16"},
                              {"16x16x32", "16 × 16 × 32"},
                              {"32x32x32", "32 × 32 × 32"},
                              {"32x32x64", "32 × 32 × 64"}}),
             streamsParameter(
                 1,
                 "Each stream runs a solve of its own. The baseline runs them all in one stream.")},
        .code = write,
        .baseline = {"data on GPU",
                     [](const Settings& settings) { return settings.with("method", "resident"); },
                     true},
        .check = check,
        .measure = measure,
        .remedies = {{Cause::BlockingCopy, "method", "resident"},
                     {Cause::RoundTrip, "method", "resident"},
                     {Cause::LaunchBound, "method", "graph"}},
        .examples = {
            {"", "Copies around every kernel", {}},
            {"resident", "Data kept on the GPU", {{{"method", "resident"}}}},
            {"graph", "A CUDA graph", {{{"method", "graph"}}}},
            {"graph-streams", "Graphs on 4 streams", {{{"method", "graph"}, {"streams", 4}}}},
            {"large",
             "A lattice on which the GPU wins",
             {{{"method", "resident"}, {"lattice", "32x32x64"}}}}}};
}

} // namespace core
