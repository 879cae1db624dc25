// Each idiom in the dialects that have a way to write it.

#include "core/diagnosis/Dialect.h"

namespace core {
namespace {

struct Saying {
    Idiom idiom;
    const char* advice;
    const char* code;
};

constexpr auto pyTorch = std::to_array<Saying>({
    {Idiom::AllocateOnce,
     "Run a few steps first, so that the allocator's cache is full. Keep shapes fixed, and avoid "
     "empty_cache().",
     "# Or set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True"},
    {Idiom::CheckErrors,
     "Find the operator that fails: with blocking launches, the exception comes from its own line.",
     "CUDA_LAUNCH_BLOCKING=1 python train.py"},
    {Idiom::CopyAsynchronously,
     "Copy without waiting, from pinned memory, or keep the tensor on the GPU.",
     R"(batch = batch.pin_memory().to("cuda", non_blocking=True))"},
    {Idiom::FeedSooner,
     "Do less in Python between the operators: take work out of the loop, turn loops over items "
     "into operators on whole tensors, or do the work before you wait for a result.",
     "y = model(x)  # returns at once\n"
     "prepare(following)  # on the CPU, meanwhile"},
    {Idiom::LoadSooner, "Prepare the data in other processes while the GPU works.",
     "DataLoader(data, num_workers=4, pin_memory=True, persistent_workers=True)"},
    {Idiom::Gather, "Stack small tensors before moving them.",
     R"(batch = torch.stack(items).to("cuda"))"},
    {Idiom::Graph,
     "Use larger batches, or let PyTorch fuse the operators and replay them as a graph.",
     R"(model = torch.compile(model, mode="reduce-overhead"))"},
    {Idiom::KeepOnGpu,
     "If it is the same data, keep the tensor on the GPU, and call cpu() once at the end.",
     "x = x.cuda()\n"
     "for _ in range(steps):\n"
     "    x = step(x)  # no cpu() or numpy() here"},
    {Idiom::MarkRanges, "Mark what the host does with ranges, and record again.",
     "with torch.profiler.record_function(\"load batch\"):\n"
     "    ..."},
    {Idiom::MoreBlocks,
     "Give each operator more to do: use larger batches, or one batched operator for a loop of "
     "small ones.",
     "y = torch.bmm(a, b)  # not a Python loop of mm()"},
    {Idiom::MoreQueues, "",
     R"(os.environ["CUDA_DEVICE_MAX_CONNECTIONS"] = "32"  # before the first use of CUDA)"},
    {Idiom::OverlapCommunication,
     "Let the gradients travel in buckets during the backward pass, and start your own collectives "
     "early. If one rank is always late, even out the work.",
     "work = dist.all_reduce(tensor, async_op=True)\n"
     "compute()\n"
     "work.wait()"},
    {Idiom::PassTheStream, "Run all of a stream's work inside its context.",
     "with torch.cuda.stream(side):\n"
     "    y = model(x.to(\"cuda\", non_blocking=True))"},
    {Idiom::Pin, "Pin the host tensors, and copy without waiting.",
     "host = host.pin_memory()  # once\n"
     "gpu = host.to(\"cuda\", non_blocking=True)"},
    {Idiom::PinInLoader, "Let the DataLoader pin its batches, and copy without waiting.",
     "loader = DataLoader(data, pin_memory=True)\n"
     "batch = batch.to(\"cuda\", non_blocking=True)"},
    {Idiom::Priority, "", "urgent = torch.cuda.Stream(priority=-1)"},
    {Idiom::SyncLess,
     "synchronize(), and an upload without non_blocking=True, wait for the GPU. Issue everything, "
     "then wait once.",
     R"(x = x.to("cuda", non_blocking=True)  # and no torch.cuda.synchronize() in the loop)"},
    {Idiom::ReadLess,
     "item(), cpu(), printing a tensor and an if on one all wait for the GPU. Keep such values on "
     "the GPU, and read them seldom.",
     "total += loss.detach()  # not loss.item()"},
    {Idiom::UseStreams, "Copy the next batch in a side stream while this one is computed.",
     "with torch.cuda.stream(side):\n"
     "    following = following.to(\"cuda\", non_blocking=True)\n"
     "torch.cuda.current_stream().wait_stream(side)  # just before its use"},
    {Idiom::WaitForData,
     "Ending first is no order. Make the later one wait for the earlier one. A tensor that is "
     "freed while another stream uses it needs record_stream(), and the host needs synchronize() "
     "before it touches a tensor that a non_blocking copy uses.",
     "later.wait_stream(earlier)  # between the two\n"
     "tensor.record_stream(side)  # if side uses a tensor that another stream made"},
    {Idiom::WaitLess, "Call wait_stream() only where a tensor comes from that stream.",
     "# No streams[i].wait_stream(streams[i - 1]) between independent pieces."},
    {Idiom::WarmUp, "Run a step or two before the ones that you time.",
     "for _ in range(3):\n"
     "    step()\n"
     "torch.cuda.synchronize()"},
});

constexpr auto jax = std::to_array<Saying>({
    {Idiom::AllocateOnce, "Keep shapes fixed, and leave JAX's preallocation of memory on.",
     "# Do not set XLA_PYTHON_CLIENT_ALLOCATOR=platform."},
    {Idiom::CopyAsynchronously, "Put the next batch on the GPU before it is needed.",
     "following = jax.device_put(batches[i + 1])  # before step(batch)"},
    {Idiom::FeedSooner,
     "Do less in Python between the steps, or do it before you ask for a step's result.",
     "state = step(state, batch)  # returns at once\n"
     "batch = prepare()  # on the CPU, meanwhile"},
    {Idiom::Gather, "Stack small arrays before moving them.",
     "gpu = jax.device_put(np.stack(pieces))"},
    {Idiom::Graph, "Compile more at once: jit the whole step, or scan over several steps.",
     "state, losses = jax.lax.scan(step, state, batches)"},
    {Idiom::KeepOnGpu, "If it is the same data, keep it a JAX array, and fetch it once at the end.",
     "x = step(x)  # no np.asarray() or device_get() here"},
    {Idiom::MoreBlocks, "Give each call more to do: use larger batches, or map over the items.",
     "y = jax.vmap(f)(items)  # not a Python loop"},
    {Idiom::Pin, "Put the data on the GPU once, or ahead of its step.",
     "data = jax.device_put(data)  # before the loop"},
    {Idiom::ReadLess,
     "float(), np.asarray(), printing an array and an if on one all wait for the GPU. Keep such "
     "values as arrays, and read them seldom.",
     "losses.append(loss)  # not float(loss)"},
    {Idiom::SyncLess, "Dispatch all the steps, then wait once.",
     "state.block_until_ready()  # after the loop, and not in it"},
    {Idiom::UseStreams, "Put the next batch on the GPU while this one is computed.",
     "following = jax.device_put(batches[i + 1])  # before step(batch)"},
    {Idiom::WarmUp,
     "Call each function once before the part that you time, and keep its shapes: JAX compiles "
     "anew for each.",
     "step(state, batch).block_until_ready()"},
});

constexpr auto cuPy = std::to_array<Saying>({
    {Idiom::AllocateOnce, "Reuse arrays, and leave the memory pool on.",
     "cp.add(a, b, out=c)  # and no free_all_blocks() in the loop"},
    {Idiom::CheckErrors,
     "Check the block size and the shared memory of each RawKernel. With blocking launches, the "
     "exception comes from its own line.",
     "CUDA_LAUNCH_BLOCKING=1 python program.py"},
    {Idiom::CopyAsynchronously,
     "Copy without waiting, to and from pinned arrays, or keep the array on the GPU.",
     "gpu.set(host, stream=stream)\n"
     "gpu.get(stream=stream, out=host, blocking=False)"},
    {Idiom::FeedSooner, "",
     "kernel(batch[i])  # returns at once\n"
     "prepare(batch[i + 1])  # in NumPy, meanwhile\n"
     "stream.synchronize()"},
    {Idiom::Gather, "Stack small arrays before moving them.", "gpu = cp.asarray(np.stack(pieces))"},
    {Idiom::Graph, "Fuse chains of small operations into one kernel, or capture them in a graph.",
     "@cp.fuse()\n"
     "def step(x, y): ...\n"
     "# Or: stream.begin_capture(); ...; stream.end_capture().launch()"},
    {Idiom::KeepOnGpu,
     "If it is the same data, keep the array on the GPU, and fetch it once at the end.",
     "x = cp.asarray(x)\n"
     "for _ in range(steps):\n"
     "    x = step(x)  # no get() or asnumpy() here"},
    {Idiom::MarkRanges, "Mark what the host does with ranges, and record again.",
     "with cupyx.profiler.time_range(\"load batch\"):\n"
     "    ..."},
    {Idiom::MoreBlocks,
     "Work on whole arrays and not on slices in a loop, and give each RawKernel more blocks.",
     "kernel(((count + 255) // 256,), (256,), arguments)"},
    {Idiom::MoreQueues, "",
     R"(os.environ["CUDA_DEVICE_MAX_CONNECTIONS"] = "32"  # before importing cupy)"},
    {Idiom::PassTheStream, "Run all of a stream's work inside its context.",
     "with cp.cuda.Stream(non_blocking=True):\n"
     "    y = step(cp.asarray(x))"},
    {Idiom::Pin, "Keep the host arrays in pinned memory.",
     "host = cupyx.empty_pinned(shape, dtype)"},
    {Idiom::Prefetch,
     "Use the default memory pool, and not managed memory, for arrays that the GPU works on.",
     "# No cp.cuda.set_allocator(cp.cuda.malloc_managed)."},
    {Idiom::SyncLess, "Issue everything, then wait once.",
     "for c in range(chunks):\n"
     "    step(c)\n"
     "cp.cuda.Device().synchronize()"},
    {Idiom::ReadLess,
     "float(), get(), printing an array and an if on one all wait for the GPU. Do that seldom.",
     "if step % 50 == 0 and float(error) < limit:\n"
     "    break"},
    {Idiom::UseStreams,
     "Cut the data into chunks, and give each chunk's copies and kernels a stream.",
     "with streams[c % len(streams)]:\n"
     "    gpu[c].set(host[c])\n"
     "    step(gpu[c]).get(out=result[c], blocking=False)"},
    {Idiom::WaitForData, "",
     "later.wait_event(earlier.record())  # between the two; for the host, earlier.synchronize()"},
    {Idiom::WaitLess, "", "# No stream.wait_event(done[c - 1]) between independent chunks."},
    {Idiom::WarmUp,
     "Call each function once before the part that you time, since CuPy compiles on first use.",
     "step(x)\n"
     "cp.cuda.Device().synchronize()"},
});

constexpr auto numba = std::to_array<Saying>({
    {Idiom::AllocateOnce,
     "Make device arrays once, and pass those. Each NumPy argument is allocated anew.",
     "gpu = cuda.device_array_like(host)  # before the loop"},
    {Idiom::CheckErrors, "Check the launch configuration: a block has at most 1,024 threads.",
     "kernel[(count + 255) // 256, 256](data)"},
    {Idiom::CopyAsynchronously,
     "Pass device arrays, and copy in a stream. A NumPy argument is copied both ways, with a wait, "
     "at each launch.",
     "gpu = cuda.to_device(host, stream=stream)\n"
     "gpu.copy_to_host(host, stream=stream)"},
    {Idiom::FeedSooner, "",
     "kernel[grid, block, stream](batch[i])  # returns at once\n"
     "prepare(batch[i + 1])  # on the CPU, meanwhile\n"
     "stream.synchronize()"},
    {Idiom::Gather, "Stack small arrays before moving them.",
     "gpu = cuda.to_device(np.stack(pieces))"},
    {Idiom::Graph, "Do more in each launch: move the loop into the kernel, or merge kernels.",
     "for i in range(cuda.grid(1), count, cuda.gridsize(1)):\n"
     "    ..."},
    {Idiom::KeepOnGpu,
     "A NumPy argument is copied up and down at every launch. Pass a device array, and fetch it "
     "once at the end.",
     "gpu = cuda.to_device(host)\n"
     "for _ in range(steps):\n"
     "    kernel[grid, block](gpu)\n"
     "host = gpu.copy_to_host()"},
    {Idiom::MarkRanges, "Mark what the host does with ranges, and record again.",
     "with nvtx.annotate(\"load batch\"):\n"
     "    ..."},
    {Idiom::MoreBlocks, "", "kernel[(count + 255) // 256, 256](data)  # a thread for each item"},
    {Idiom::MoreQueues, "",
     R"(os.environ["CUDA_DEVICE_MAX_CONNECTIONS"] = "32"  # before importing numba)"},
    {Idiom::PassTheStream, "Give every launch and copy a stream.",
     "kernel[grid, block, stream](cuda.to_device(host, stream=stream))"},
    {Idiom::Pin, "Keep the host arrays in pinned memory.",
     "host = cuda.pinned_array(shape, dtype)"},
    {Idiom::Prefetch, "Use device arrays, and not managed ones, for data that kernels work on.",
     "gpu = cuda.to_device(host)  # not cuda.managed_array"},
    {Idiom::SyncLess, "Issue everything, then wait once.",
     "for c in range(chunks):\n"
     "    issue(streams[c])\n"
     "cuda.synchronize()"},
    {Idiom::UseStreams, "",
     "part = cuda.to_device(host[c], stream=streams[c])\n"
     "kernel[grid, block, streams[c]](part)\n"
     "part.copy_to_host(host[c], stream=streams[c])"},
    {Idiom::WaitForData, "",
     "done.record(earlier)\ndone.wait(later)  # for the host, done.synchronize()"},
    {Idiom::WaitLess, "", "# No done[c - 1].wait(streams[c]) between independent chunks."},
    {Idiom::WarmUp,
     "Launch each kernel once before the part that you time, since Numba compiles on first use.",
     "kernel[1, 1](gpu)\n"
     "cuda.synchronize()"},
});

constexpr auto openMp = std::to_array<Saying>({
    {Idiom::AllocateOnce, "Map the arrays once, round the whole loop.",
     "#pragma omp target enter data map(alloc: a[0:n])"},
    {Idiom::CheckErrors, "Let the runtime stop where offloading fails.",
     "OMP_TARGET_OFFLOAD=MANDATORY ./program"},
    {Idiom::CopyAsynchronously, "Defer the copy, or keep the array mapped.",
     "#pragma omp target update to(a[at:size]) nowait depend(out: a[at])"},
    {Idiom::FeedSooner, "",
     "#pragma omp target teams loop nowait\n"
     "for (...) ...\n"
     "prepare(next);  // on the CPU, meanwhile\n"
     "#pragma omp taskwait"},
    {Idiom::Gather, "Map one array, and not many small pieces.",
     "#pragma omp target data map(to: all[0:n])"},
    {Idiom::Graph, "Do more in each target region: merge loops, or collapse a nest.",
     "#pragma omp target teams loop collapse(2)"},
    {Idiom::KeepOnGpu,
     "Each target region maps its arrays both ways. Put a data region round the loop.",
     "#pragma omp target data map(tofrom: a[0:n])\n"
     "for (step = 0; step < steps; ++step) { /* target regions */ }"},
    {Idiom::MoreBlocks, "Spread the loop over teams as well as threads.",
     "#pragma omp target teams distribute parallel for collapse(2)"},
    {Idiom::MoreQueues, "", "export CUDA_DEVICE_MAX_CONNECTIONS=32"},
    {Idiom::PassTheStream, "Defer each region, and order them by their data.",
     "#pragma omp target teams loop nowait depend(inout: a[at])"},
    {Idiom::Pin, "Allocate the host arrays with a pinned allocator.",
     "omp_alloctrait_t pinned = {omp_atk_pinned, omp_atv_true};\n"
     "host = omp_alloc(bytes, omp_init_allocator(omp_default_mem_space, 1, &pinned));"},
    {Idiom::Prefetch, "Map the arrays yourself, and do not rely on unified memory.",
     "#pragma omp target enter data map(to: a[0:n])"},
    {Idiom::SyncLess, "A target region waits unless it says nowait. Defer them, and wait once.",
     "#pragma omp target teams loop nowait depend(inout: a[at])\n"
     "...\n"
     "#pragma omp taskwait"},
    {Idiom::UseStreams, "Cut the data into chunks, and defer each chunk's region.",
     "#pragma omp target teams loop map(tofrom: a[at:size]) nowait"},
    {Idiom::WaitLess, "Name only the data that a region needs in its depend clause.",
     "#pragma omp target nowait depend(inout: a[at])"},
    {Idiom::WarmUp, "Run each target region once before the part that you time.", ""},
});

constexpr auto openAcc = std::to_array<Saying>({
    {Idiom::AllocateOnce, "Create the arrays once, round the whole loop.",
     "#pragma acc enter data create(a[0:n])"},
    {Idiom::CheckErrors, "Let the runtime report each launch, and check vector_length.",
     "NVCOMPILER_ACC_NOTIFY=1 ./program"},
    {Idiom::CopyAsynchronously, "Update in the queue that uses the data, or keep it present.",
     "#pragma acc update device(a[at:size]) async(queue)"},
    {Idiom::FeedSooner, "",
     "#pragma acc parallel loop async\n"
     "for (...) ...\n"
     "prepare(next);  // on the CPU, meanwhile\n"
     "#pragma acc wait"},
    {Idiom::Gather, "Copy one array, and not many small pieces.",
     "#pragma acc data copyin(all[0:n])"},
    {Idiom::Graph, "Do more in each region, and issue them without waiting.",
     "#pragma acc parallel loop collapse(2) async"},
    {Idiom::KeepOnGpu, "Each region copies its arrays both ways. Put a data region round the loop.",
     "#pragma acc data copy(a[0:n])\n"
     "for (step = 0; step < steps; ++step) { /* parallel regions */ }"},
    {Idiom::MoreBlocks,
     "Spread the loop over gangs as well as vectors. -Minfo=accel shows which loops stayed "
     "sequential.",
     "#pragma acc parallel loop gang vector collapse(2)"},
    {Idiom::MoreQueues, "", "export CUDA_DEVICE_MAX_CONNECTIONS=32"},
    {Idiom::PassTheStream, "Give every region and update a queue.",
     "#pragma acc parallel loop async(queue)"},
    {Idiom::Pin, "Let the compiler pin the host arrays.",
     "nvc++ -acc -gpu=mem:separate:pinnedalloc"},
    {Idiom::Prefetch, "Move the arrays with data clauses, and do not rely on managed memory.",
     "#pragma acc enter data copyin(a[0:n])  // with -gpu=mem:separate"},
    {Idiom::SyncLess, "A region waits unless it says async. Queue them, and wait once.",
     "#pragma acc parallel loop async(queue)\n"
     "...\n"
     "#pragma acc wait"},
    {Idiom::UseStreams, "Cut the data into chunks, and give each chunk a queue.",
     "#pragma acc parallel loop copy(a[at:size]) async(c % 4)"},
    {Idiom::WaitLess, "", "// No wait(c - 1) clause between independent chunks."},
    {Idiom::WarmUp, "Start the device, and run each region once, before the part that you time.",
     "#pragma acc init"},
});

} // namespace

Phrase translate(Phrase inCuda, Idiom idiom, Dialect dialect)
{
    if (dialect == Dialect::Cuda || idiom == Idiom::Any)
        return inCuda;
    const std::array<std::span<const Saying>, 7> books{
        {{}, pyTorch, jax, cuPy, numba, openMp, openAcc}};
    const std::span<const Saying> book = books[static_cast<std::size_t>(dialect)];
    const auto found = std::ranges::find(book, idiom, &Saying::idiom);
    if (found == book.end() && idiom == Idiom::ReadLess)
        return translate(inCuda, Idiom::SyncLess, dialect);
    // The directives sit in C or C++, where the plain calls still work.
    if (found == book.end())
        return {inCuda.advice,
                dialect >= Dialect::OpenMp && idiom == Idiom::MarkRanges ? inCuda.code : ""};
    return {*found->advice == '\0' ? inCuda.advice : found->advice, found->code};
}

} // namespace core
