#include "kernels/shim/Issuer.h"

#include "kernels/injection/Exits.h"
#include "kernels/injection/StreamNotes.h"
#include "kernels/injection/ThreadNotes.h"
#include "kernels/shim/Driver.h"
#include "kernels/tracer/ThreadId.h"

#include <unordered_map>
#include <utility>

namespace kernels {
namespace {

using namespace core::rerun;
using core::Index;

/// A call that seldom waits for the GPU is taken to after this long.
constexpr core::Nanos slowIssue = 3'000'000;
/// The driver sends a smaller pageable upload with the commands, so it is never late.
constexpr std::uint64_t mostInlinedBytes = 64 * core::KiB;
/// A larger download is no flag or counter that the host polls.
constexpr std::uint64_t mostPolledBytes = 64;
/// A digest is thirty times as slow as the link. So once a thread has fetched this much, one part
/// in 64 of each large download is compared.
constexpr std::uint64_t mostFetchedWhole = 256 * core::MiB;
constexpr std::uint64_t sampleBytes = 256;
constexpr std::uint64_t samplePitch = 64 * sampleBytes;

} // namespace

struct Guarded {
    guard::Use use;
    guard::Range bytes;
    guard::Range pages;
};

/// The call in hand.
struct Issue {
    Piece piece{};
    CUstream handle = nullptr;
    bool isGated = false;
    bool isPostponed = false;
    bool waits = false; ///< for its own work, or for the work before it
    std::vector<Guarded> guards{};
    std::optional<Region> fetched{}; ///< it is on the host when the call returns
    const char* staged = nullptr;
    Region upload{}; ///< of that, on the GPU
};

/// Never destroyed, so that no thread has a destructor of ours to run.
struct Issuer::Thread {
    Name name = stableThreadName();
    std::unordered_map<Name, std::uint64_t> counts{}; ///< by label
    bool isInCall = false;
    Issue issue{}; ///< of that call
    std::shared_ptr<Stream> stream{};
    std::unique_lock<std::timed_mutex> use{};
    Name last = 0;
    Index lateUpload = core::none;
    std::uint64_t fetchedBytes = 0;
    std::uint64_t lastPolled = 0; ///< the source of its last piece, if that was a small download
    bool hasIssued = false;       ///< since it last asked
};

Issuer::Issuer(const Plan& plan, std::uint32_t process, Pieces& pieces, PinnedMemory& pinned)
    : m_plan(plan),
      m_process(process),
      m_pieces(pieces),
      m_pinned(pinned),
      m_guards(plan.rules.guards)
{
}

Issuer::Thread& Issuer::ownThread()
{
    thread_local auto* const own = new Thread;
    return *own;
}

std::shared_ptr<Issuer::Stream> Issuer::streamFor(const CUpti_CallbackData& call, CUstream handle)
{
    const auto word = reinterpret_cast<std::uintptr_t>(handle);
    const std::lock_guard lock(m_mutex);
    std::shared_ptr<Stream>& stream =
        m_streams[{word <= 2 ? call.contextUid : 0, handle, word == 2 ? threadId() : 0}];
    if (!stream)
        stream = std::make_shared<Stream>();
    return stream;
}

void Issuer::name(Thread& thread, Name label, bool isRepeat) const
{
    Work& work = thread.issue.piece.work;
    work.label = label;
    work.thread = inProcess(thread.name, m_process);
    work.name = thread.last =
        isRepeat
            ? thread.last
            : inProcess(combined(combined(thread.name, label), thread.counts[label]++), m_process);
}

void Issuer::readLaunch(const CUpti_CallbackData& call, Thread& thread)
{
    const std::string_view kernel = call.symbolName != nullptr ? call.symbolName : "";
    name(thread, std::hash<std::string_view>()(kernel), false);
    Issue& issue = thread.issue;
    // In a mangled name, this is a pointer to volatile. Such memory is for flags.
    const bool takesFlags = kernel.starts_with("_Z") && kernel.find("PV") != kernel.npos;
    for (const PinnedMemory::Block& block : m_pinned.give(call, issue.piece.work.name)) {
        issue.piece.talksToHost = true;
        if (!takesFlags)
            issue.guards.push_back({guard::Use::Mapped, block.bytes, block.pages});
    }
}

void Issuer::readGraphLaunch(const CUpti_CallbackData& call, Thread& thread)
{
    const std::lock_guard lock(m_mutex);
    GraphFacts& graph = m_graphs[wordOf(call, 0)];
    name(thread, graph.name, false);
    Piece& piece = thread.issue.piece;
    piece.results = graph.downloads;
    piece.talksToHost = true;
    for (Work node : std::exchange(graph.nodes, {})) {
        std::tie(node.process, node.correlation) =
            std::tie(piece.work.process, piece.work.correlation);
        node.issued = piece.work.issued;
        node.ran += piece.work.issued * StreamGates::places;
        m_pieces.log(node);
    }
}

void Issuer::readCopy(const CUpti_CallbackData& call, const ShimCall& kind, Thread& thread)
{
    const auto& [read, target] = regionsOfLastCall();
    const Region source = read.value_or(Region());
    const Side from = sideOf(source.address);
    const Side to = sideOf(target.address);
    const bool isDownload = read && from == Side::Gpu && to != Side::Gpu;
    const std::uint64_t polled =
        isDownload && target.bytes * target.rows <= mostPolledBytes ? source.address : 0;
    name(thread,
         combined(combined(isDownload ? 1
                           : read     ? 2
                                      : 3,
                           target.bytes),
                  target.rows),
         std::exchange(thread.lastPolled, polled) == polled && polled != 0);
    Issue& issue = thread.issue;
    issue.waits = read && ((kind.isBlocking && (from != Side::Gpu || to != Side::Gpu)) ||
                           to == Side::Pageable);
    Region compared = target;
    thread.fetchedBytes += isDownload ? target.bytes * target.rows : 0;
    if (isDownload && thread.fetchedBytes > mostFetchedWhole + target.bytes && target.rows == 1 &&
        target.bytes > core::MiB) {
        compared = {target.address, sampleBytes, target.bytes / samplePitch, samplePitch};
        issue.piece.work.isSampled = true;
    }
    if (isDownload && issue.waits)
        issue.fetched = compared;
    else if (isDownload)
        issue.piece.results = {compared};
    const Region& onHost = isDownload ? target : source;
    const std::optional<PinnedMemory::Block> block = m_pinned.find(onHost.address);
    // The bytes between the rows of a pitched copy are innocent, so its first row stands for it.
    const bool isInFlight =
        read && block && !issue.waits && (from == Side::Gpu) != (to == Side::Gpu);
    const bool canGuard = isInFlight && m_guards && !m_pieces.isAnyTalking();
    issue.piece.work.lacksGuard = isInFlight && m_plan.rules.guards && !canGuard;
    if (canGuard)
        issue.guards.push_back({isDownload ? guard::Use::Download : guard::Use::Upload,
                                {onHost.address, onHost.pitch == onHost.bytes && onHost.slices == 1
                                                     ? onHost.end()
                                                     : onHost.address + onHost.bytes},
                                block->pages});

    // cudaMemcpy may return once it has staged pageable memory. So the shim stages the start of it
    // and sends that later, and the call itself copies the rest.
    const bool isPlain = std::strstr(call.functionName, "2D") == nullptr &&
                         std::strstr(call.functionName, "3D") == nullptr;
    if (!kind.isBlocking || kind.replacedIn != nullptr || from != Side::Pageable ||
        to != Side::Gpu || !isPlain || target.address == 0 || target.bytes <= mostInlinedBytes ||
        m_plan.rules.order == Order::Untouched)
        return;
    char* const staging = m_pieces.takeStaging(issue.piece.work.issued);
    if (staging == nullptr)
        return;
    issue.staged = staging;
    thread.lateUpload = issue.piece.work.issued;
    issue.upload = {target.address,
                    std::min<std::uint64_t>(target.bytes - 4, StreamGates::stagingBytes)};
    std::memcpy(staging, pointerAt<const void*>(source.address), issue.upload.bytes);
    auto& given = const_cast<cuMemcpy_params&>(parametersOf<cuMemcpy_params>(call));
    given = {given.dst + issue.upload.bytes, given.src + issue.upload.bytes,
             given.ByteCount - issue.upload.bytes};
}

void Issuer::addGate(const CUpti_CallbackData& call, Thread& thread)
{
    using namespace std::chrono_literals;
    Issue& issue = thread.issue;
    if (m_plan.rules.order == Order::Untouched)
        return;
    m_pieces.beginWait(core::none, slowIssue);
    thread.use = std::unique_lock(thread.stream->inUse, 2s);
    issue.isGated = thread.use && m_pieces.enter(issue.piece, issue.handle, call.contextUid);
    const std::lock_guard lock(m_mutex);
    thread.stream->lastPiece = issue.piece.work.issued;
}

void Issuer::enter(const CUpti_CallbackData& call, const ShimCall& kind)
{
    Thread& thread = ownThread();
    CUstream handle = streamOf(call, kind);
    if (thread.isInCall || isCapturing(call, handle))
        return;
    thread.isInCall = true;
    Issue& issue = thread.issue = {.handle = handle};
    Work& work = issue.piece.work;
    work.process = Journal::get()->process();
    work.correlation = call.correlationId;
    m_pieces.number(work);
    if (m_plan.rules.mostPieces != 0 && work.issued >= m_plan.rules.mostPieces) {
        m_pieces.drain();
        callDriver("cuCtxSynchronize");
        exitAtOnce(0);
    }
    thread.stream = streamFor(call, handle);
    std::uint64_t freed = 0;
    {
        const std::lock_guard lock(m_mutex);
        if (thread.stream->number == core::none)
            thread.stream->number = m_usedStreams++;
        work.stream = thread.stream->number;
        if (const auto pooled = kind.role == CallRole::StreamFree
                                    ? m_pooled.extract(wordOf(call, 0))
                                    : decltype(m_pooled)::node_type())
            freed = pooled.mapped();
    }
    if (kind.role == CallRole::Copy || kind.role == CallRole::Memset) {
        readCopy(call, kind, thread);
    } else {
        thread.lastPolled = 0;
        if (kind.role == CallRole::Launch)
            readLaunch(call, thread);
        else if (kind.role == CallRole::GraphLaunch)
            readGraphLaunch(call, thread);
        else
            name(thread, static_cast<Name>(kind.role), false);
    }
    thread.hasIssued = true;
    issue.piece.talksToHost |= kind.role == CallRole::HostFunction;
    issue.piece.isGuarded = m_guards && !issue.guards.empty();
    if (issue.piece.talksToHost)
        guard::liftEnded();
    const Index before = lastPieceOf(call, handle);
    issue.isPostponed = !issue.waits && !issue.piece.talksToHost && issue.piece.results.empty() &&
                        freed == 0 && m_plan.rules.order != Order::Untouched &&
                        std::ranges::count(m_plan.postponed, work.name) > 0 &&
                        m_postponed.begin(call, kind);
    if (issue.staged == nullptr && !issue.isPostponed)
        addGate(call, thread);
    // What is freed holds anything from then on, so work that still uses it gets other data.
    if (issue.isGated && freed > 0)
        callDriver("cuMemsetD8Async", CUdeviceptr{wordOf(call, 0)}, std::uint8_t{0},
                   std::size_t{freed}, handle);
    m_pieces.beginWait(issue.staged != nullptr ? before : work.issued, issue.waits ? 0 : slowIssue);
}

void Issuer::leave(const CUpti_CallbackData& call)
{
    Thread& thread = ownThread();
    if (!thread.isInCall || thread.issue.piece.work.correlation != call.correlationId)
        return;
    Issue& issue = thread.issue;
    Work& work = issue.piece.work;
    if (issue.staged != nullptr && hasSucceeded(call)) {
        addGate(call, thread);
        callDriver("cuMemcpyHtoDAsync_v2", CUdeviceptr{issue.upload.address},
                   static_cast<const void*>(issue.staged), std::size_t{issue.upload.bytes},
                   issue.handle);
    }
    m_pieces.endWait();
    // A download that fails has an empty digest, which differs from any data's.
    work.hasResult = issue.fetched || !issue.piece.results.empty();
    if (!hasSucceeded(call))
        issue.piece.results.clear();
    else if (issue.fetched && m_plan.rules.order != Order::Untouched)
        work.result = digestOf({&*issue.fetched, 1});
    if (issue.waits)
        guard::liftEnded();
    guard::noteIssue(work.name);
    if (issue.isGated && issue.piece.isGuarded && hasSucceeded(call)) {
        for (const auto& [use, bytes, pages] : issue.guards)
            guard::add(work.issued, work.name, use, bytes, pages);
    }
    if (issue.isPostponed) {
        m_postponed.end(work);
    } else if (issue.isGated) {
        m_pieces.leave(issue.piece, issue.handle);
    } else {
        work.hasResult = issue.fetched.has_value();
        m_pieces.log(work);
    }
    thread.use = {};
    thread.isInCall = false;
}

void Issuer::awaitLateUpload()
{
    if (const Index piece = std::exchange(ownThread().lateUpload, core::none); piece != core::none)
        m_pieces.await(piece);
}

Index Issuer::lastPieceOf(const CUpti_CallbackData& call, CUstream stream)
{
    const std::shared_ptr<Stream> own = streamFor(call, stream);
    const std::lock_guard lock(m_mutex);
    return own->lastPiece;
}

Index Issuer::pieceBefore(std::uint64_t event)
{
    const std::lock_guard lock(m_mutex);
    const auto found = m_events.find(event);
    return found == m_events.end() ? core::none - 1 : found->second;
}

void Issuer::noteRecord(const CUpti_CallbackData& call, CUstream stream)
{
    const Index piece = lastPieceOf(call, stream);
    const std::lock_guard lock(m_mutex);
    m_events[wordOf(call, 0)] = piece;
}

void Issuer::forgetStream(const CUpti_CallbackData& call, CUstream stream)
{
    const std::lock_guard lock(m_mutex);
    if (isEntered(call))
        m_streams.erase({0, stream, 0});
}

void Issuer::noteAllocation(const CUpti_CallbackData& call)
{
    const std::lock_guard lock(m_mutex);
    if (hasSucceeded(call))
        m_pooled[*parametersOf<const CUdeviceptr*>(call)] = wordOf(call, 1);
}

Name Issuer::nameOfGraph(std::uint64_t graph)
{
    Thread& thread = ownThread();
    const std::lock_guard lock(m_mutex);
    return graph != 0 ? m_graphs[graph].name
                      : inProcess(combined(thread.name, thread.counts[0]++), m_process);
}

void Issuer::addGraph(std::uint64_t graph, GraphFacts facts)
{
    const std::lock_guard lock(m_mutex);
    m_graphs[graph] = std::move(facts);
}

void Issuer::stopGuarding()
{
    if (m_guards.exchange(false))
        guard::lift({0, UINT64_MAX});
}

bool Issuer::hasIssuedNothingSinceLastAsked()
{
    return !std::exchange(ownThread().hasIssued, false);
}

void Issuer::logResult(Name name, const Region& region)
{
    // Each is a path of its own, since a program may free them in any order.
    Work work{.name = inProcess(name, m_process),
              .kind = WorkKind::Result,
              .hasResult = true,
              .result = digestOf({&region, 1})};
    work.thread = work.name;
    work.issued = core::none;
    m_pieces.log(work);
}

} // namespace kernels
