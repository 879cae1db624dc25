#include "core/source/CodeBuilder.h"

#include <utility>

namespace core {
namespace {

Name streamAt(const StreamRef& index)
{
    return {index ? "stream" : std::string(defaultStreamName), index};
}

Formula variable(std::string name, Index line)
{
    Formula made = 0;
    made.kind = Formula::Kind::Variable;
    made.text = std::move(name);
    made.line = line;
    return made;
}

} // namespace

Statement& CodeBuilder::add(Statement statement)
{
    statement.where.line = m_code.lineCount++;
    return m_code.statements.emplace_back(std::move(statement));
}

Statement& CodeBuilder::addCall(Verb verb, const StreamRef& stream, Name name)
{
    return add({.verb = verb, .stream = streamAt(stream), .name = std::move(name)});
}

void CodeBuilder::addBlock(Statement opening, const std::function<void()>& body)
{
    add(std::move(opening));
    std::vector<Statement> outer = std::exchange(m_code.statements, {});
    body();
    outer.back().body = std::move(m_code.statements);
    m_code.statements = std::move(outer);
}

void CodeBuilder::touch(Statement& call, const Touch& touched, bool isPiecewise) const
{
    call.uses.push_back({{m_code.buffers.at(touched.first.buffer).name},
                         touched.writes,
                         touched.first.offset,
                         touched.count,
                         isPiecewise});
}

Formula CodeBuilder::constant(std::string name, std::int64_t value)
{
    Formula made = let(std::move(name), value);
    m_code.statements.back().construct = Construct::Param;
    return made;
}

Formula CodeBuilder::streams(std::int64_t count, StreamKind kind, bool isLastUrgent)
{
    for (std::int64_t index = 0; index < count; ++index)
        add({.construct = Construct::Stream,
             .stream = streamAt(index),
             .isNonBlocking = kind == StreamKind::NonBlocking,
             .isUrgent = isLastUrgent && index + 1 == count});
    return constant("streams", count);
}

void CodeBuilder::queues(std::int64_t count)
{
    add({.construct = Construct::Queues, .amount = count});
}

Pointer CodeBuilder::buffer(Buffer buffer)
{
    m_code.buffers.push_back(std::move(buffer));
    return {m_code.buffers.size() - 1};
}

Formula CodeBuilder::let(std::string name, const Formula& value)
{
    const Index line =
        add({.construct = Construct::Let, .name = {name}, .amount = value}).where.line;
    return variable(std::move(name), line);
}

void CodeBuilder::loop(std::string counter, const Formula& turns,
                       const std::function<void(const Formula&)>& body)
{
    const Formula turn = variable(counter, m_code.lineCount);
    addBlock({.construct = Construct::For, .name = {std::move(counter)}, .amount = turns},
             [&] { body(turn); });
}

void CodeBuilder::capture(const Formula& graph, const Formula& stream,
                          const std::function<void()>& body)
{
    addBlock({.construct = Construct::Graph, .stream = streamAt(stream), .name = {"graph", graph}},
             body);
}

void CodeBuilder::planFft(const Formula& plan, const Formula& length, const Formula& batch,
                          const StreamRef& stream)
{
    add({.construct = Construct::FftPlan,
         .stream = streamAt(stream),
         .name = {"plan", plan},
         .launch = {.numbers = {length, batch}}});
}

void CodeBuilder::copyAsync(const Pointer& target, const Pointer& source, const Formula& count,
                            const StreamRef& stream)
{
    const bool isUp = m_code.buffers.at(target.buffer).location == Location::Device;
    Statement& call = addCall(isUp ? Verb::Upload : Verb::Download, stream);
    call.amount = count;
    call.pointers = {target, source};
    call.isPageable =
        m_code.buffers[(isUp ? source : target).buffer].location == Location::Pageable;
    touch(call, {target, count, true});
    touch(call, {source, count});
}

void CodeBuilder::copy(const Pointer& target, const Pointer& source, const Formula& count)
{
    copyAsync(target, source, count, {});
    m_code.statements.back().isBlocking = true;
}

void CodeBuilder::memset(const Pointer& target, const Formula& count)
{
    Statement& call = addCall(Verb::Memset, {});
    call.amount = count;
    call.pointers = {target};
    call.isBlocking = true;
    touch(call, {target, count, true});
}

void CodeBuilder::launch(Launch launch)
{
    Statement& call = addCall(Verb::Kernel, launch.stream);
    for (const Touch& touched : launch.touches)
        touch(call, touched, false);
    for (std::size_t i = 0; launch.touches.empty() && i < launch.pointers.size(); ++i)
        touch(call, {launch.pointers[i], launch.work.items, i == 0});
    call.pointers = std::move(launch.pointers);
    call.launch = {launch.kernel, launch.blocks, launch.threads, std::move(launch.numbers),
                   launch.work,   launch.padding};
}

void CodeBuilder::fft(const Formula& plan, const Pointer& data, const Formula& count,
                      const StreamRef& stream)
{
    Statement& call = addCall(Verb::Fft, stream, {"plan", plan});
    call.pointers = {data};
    call.launch.work.items = count;
    touch(call, {data, count, true});
}

void CodeBuilder::launchGraph(const Formula& graph, const Formula& stream)
{
    addCall(Verb::Launch, stream, {"graph", graph});
}

void CodeBuilder::record(const Formula& event, const Formula& stream)
{
    addCall(Verb::Record, stream, {"event", event});
}

void CodeBuilder::wait(const Formula& stream, const Formula& event)
{
    addCall(Verb::Wait, stream, {"event", event});
}

void CodeBuilder::sync(const std::optional<Formula>& stream)
{
    add({.verb = Verb::Sync, .stream = stream ? streamAt(stream) : Name()});
}

void CodeBuilder::allocate(const Formula& bytes)
{
    add({.verb = Verb::Allocate, .amount = bytes});
}

void CodeBuilder::free()
{
    add({.verb = Verb::Free});
}

HostCode CodeBuilder::finish() &&
{
    return std::move(m_code);
}

} // namespace core
