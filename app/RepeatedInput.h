#pragma once
// Gives each run of a program the same standard input.

#include "core/base/Error.h"
#include "core/base/Units.h"

#include <QByteArray>
#include <poll.h>
#include <unistd.h>

#include <optional>

namespace app {

/// It reads our own input only as a run takes it, since that may be a terminal or never end.
class RepeatedInput {
public:
    void rewind() { m_given = 0; }

    /// Empty while nothing has come, and null at the end. It never waits.
    std::optional<QByteArray> next()
    {
        constexpr qsizetype piece = core::MiB;
        constexpr qsizetype most = core::GiB;
        pollfd input{STDIN_FILENO, POLLIN, 0};
        while (m_kept.size() - m_given < piece && !m_hasEnded && poll(&input, 1, 0) > 0) {
            QByteArray bytes(piece, Qt::Uninitialized);
            const ssize_t count = read(STDIN_FILENO, bytes.data(), piece);
            m_hasEnded = count <= 0;
            m_kept.append(bytes.data(), std::max<ssize_t>(count, 0));
        }
        if (m_kept.size() > most)
            core::refuse("The program's input is over the limit of 1 GiB that a check keeps for "
                         "its reruns. Let the program open a file.");
        const QByteArray bytes = m_kept.mid(m_given, piece);
        m_given += bytes.size();
        return bytes.isEmpty() && m_hasEnded ? std::nullopt : std::optional(bytes);
    }

private:
    QByteArray m_kept;
    qsizetype m_given = 0;
    bool m_hasEnded = false;
};

} // namespace app
