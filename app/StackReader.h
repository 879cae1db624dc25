#pragma once
// Takes the copies of stacks that the tracer sends while a program runs, and unwinds them.

#include "app/SourceLines.h"

#include <QTemporaryDir>

#include <set>
#include <thread>

namespace app {

class StackReader {
public:
    /// Listens from now on.
    StackReader();
    ~StackReader();
    StackReader(const StackReader&) = delete;
    StackReader& operator=(const StackReader&) = delete;

    /// Empty if there can be no socket. The program then goes unsampled.
    QString socketPath() const;
    /// Stops listening. Returns a record for each sample that was in the user's code.
    std::string takeRecords();

private:
    struct Sample {
        core::Thread thread;
        core::Nanos time;
        core::Nanos weight;
        const std::vector<Frame>* stack;
    };

    void listen(const std::stop_token& stop);

    QTemporaryDir m_folder; ///< only this user can enter it, as a stack holds the program's data
    int m_socket = -1;
    std::set<std::vector<Frame>> m_stacks;
    std::vector<Sample> m_samples;
    std::jthread m_listener;
};

} // namespace app
