#pragma once
// CUDA's rules for what waits for what: streams keep their order, events tie them together, and the
// default stream and the blocking streams of a context wait for each other.
//
// The rules speak of points, where a point is "when some work has ended". The simulator's points
// lie in the future, and those of a measured trace are known times. Both use this one class.

#include "core/program/Program.h"

#include <algorithm>
#include <utility>

namespace core {

/// Why a stream waits for a point.
enum class Tie : std::uint8_t { Stream, Event, DefaultStream };

/// Call it in the order in which the host issues work. Each call takes constant time, amortised.
///
/// `Points` supplies the type `Point`, whose default value is long past, and
/// `Point join(Point own, Point other, Tie why)`, which is reached once both are.
template <typename Points>
class Ordering {
public:
    using Point = typename Points::Point;

    /// A stream of unknown kind counts as non-blocking.
    Ordering(const std::vector<Stream>& streams, Points& points) : m_points(points)
    {
        for (std::size_t i = 0; const Index context : numberContexts(streams)) {
            m_streams.push_back({.context = context, .kind = streams[i++].kind});
            m_contexts.resize(std::max<std::size_t>(m_contexts.size(), context + 1));
        }
    }

    /// What the stream's next task must wait for, which is also what a sync of the stream does.
    /// It makes the stream catch up with the default stream's rule.
    Point before(Index index)
    {
        StreamState& stream = m_streams[index];
        Context& context = m_contexts[stream.context];
        if (stream.kind == StreamKind::Default) {
            stream.fenced += static_cast<Index>(context.blocking.changed.size());
            join(stream, catchUp(context.blocking, &StreamState::inBlocking), Tie::DefaultStream);
        } else if (stream.kind == StreamKind::Blocking &&
                   stream.defaultWorkSeen != context.defaultWorkCount) {
            stream.defaultWorkSeen = context.defaultWorkCount;
            ++stream.fenced;
            join(stream, context.defaultWork, Tie::DefaultStream);
        }
        return stream.point;
    }

    /// Puts a task that ends at `end` in the stream, after a call of `before`. Returns how many
    /// other streams the default stream's rule made it wait for.
    Index add(Index index, const Point& end)
    {
        StreamState& stream = m_streams[index];
        if (stream.kind != StreamKind::Migrations) {
            stream.point = end;
            publish(index);
        }
        return std::exchange(stream.fenced, 0);
    }

    /// Returns the event. On the default stream it is a fence, like any work there.
    Point record(Index stream)
    {
        const Point event = before(stream);
        publish(stream);
        return event;
    }

    /// Do not call it for an event with no record: that wait does nothing, and is no fence.
    void waitFor(Index stream, const Point& event)
    {
        before(stream);
        join(m_streams[stream], event, Tie::Event);
        publish(stream);
    }

    /// A graph is one piece of work in the stream that it is launched in, whichever streams its
    /// nodes run in. Call `enterGraph` before each node is added, and `endGraph` after the last.
    /// The launches of one `graph` go one after another, unless that is `none`.
    void enterGraph(Index launchStream, Index nodeStream, Index graph)
    {
        if (m_graphStreams.empty()) {
            if (m_graph = graph; m_graphEnds.contains(graph))
                waitFor(launchStream, m_graphEnds[graph]);
            m_graphStart = before(launchStream);
            m_graphStreams.push_back(launchStream);
            m_streams[launchStream].inGraph = true;
        }
        if (!std::exchange(m_streams[nodeStream].inGraph, true)) {
            m_graphStreams.push_back(nodeStream);
            waitFor(nodeStream, m_graphStart);
        }
    }
    void endGraph()
    {
        for (const Index stream : m_graphStreams) {
            m_streams[stream].inGraph = false;
            if (stream != m_graphStreams.front())
                waitFor(m_graphStreams.front(), m_streams[stream].point);
        }
        if (!m_graphStreams.empty() && m_graph != none)
            m_graphEnds[m_graph] = m_streams[m_graphStreams.front()].point;
        m_graphStreams.clear();
    }

    /// Adds the work that another thread has issued, with no order between the two threads' work.
    /// Linear in the streams.
    void absorb(const Ordering& other)
    {
        for (const Index index : indicesOf(m_streams).all()) {
            join(m_streams[index], other.m_streams[index].point, Tie::Stream);
            list(index);
        }
        for (const Index index : indicesOf(m_contexts).all()) {
            Context& context = m_contexts[index];
            context.defaultWork = m_points.join(
                context.defaultWork, other.m_contexts[index].defaultWork, Tie::DefaultStream);
            ++context.defaultWorkCount;
        }
        for (const auto& [graph, end] : other.m_graphEnds)
            m_graphEnds[graph] = m_points.join(m_graphEnds[graph], end, Tie::Event);
    }

    /// The end of all work in the stream's context, which a device sync waits for.
    Point endOfContext(Index stream)
    {
        return catchUp(m_contexts[m_streams[stream].context].all, &StreamState::inAll);
    }

private:
    struct StreamState {
        Point point{};
        Index context = 0;
        StreamKind kind = StreamKind::Unknown;
        Index defaultWorkSeen = 0;
        Index fenced = 0;        ///< what `add` will return
        bool inBlocking = false; ///< listed as changed in that group of its context
        bool inAll = false;
        bool inGraph = false;
    };
    /// The joint end of several streams. It is brought up to date only when it is asked for.
    struct Group {
        Point point{};
        std::vector<Index> changed{};
    };
    struct Context {
        Group blocking;
        Group all;
        Point defaultWork{}; ///< the default stream's latest work
        Index defaultWorkCount = 0;
    };

    void join(StreamState& stream, const Point& other, Tie why)
    {
        stream.point = m_points.join(stream.point, other, why);
    }

    Point catchUp(Group& group, bool StreamState::* listed)
    {
        for (const Index index : group.changed) {
            group.point = m_points.join(group.point, m_streams[index].point, Tie::Stream);
            m_streams[index].*listed = false;
        }
        group.changed.clear();
        return group.point;
    }

    /// Lets the other streams of the context know that this one has moved on.
    void publish(Index index)
    {
        StreamState& stream = m_streams[index];
        Context& context = m_contexts[stream.context];
        if (stream.kind == StreamKind::Default) {
            context.defaultWork = stream.point;
            ++context.defaultWorkCount;
        }
        list(index);
    }

    void list(Index index)
    {
        StreamState& stream = m_streams[index];
        Context& context = m_contexts[stream.context];
        if (stream.kind == StreamKind::Blocking && !std::exchange(stream.inBlocking, true))
            context.blocking.changed.push_back(index);
        if (!std::exchange(stream.inAll, true))
            context.all.changed.push_back(index);
    }

    Points& m_points;
    std::vector<StreamState> m_streams;
    std::vector<Context> m_contexts;
    std::map<Index, Point> m_graphEnds; ///< of each one's last launch
    Index m_graph = none;
    Point m_graphStart{};
    std::vector<Index> m_graphStreams; ///< of the graph being added; the first is its launch's
};

} // namespace core
