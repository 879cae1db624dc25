#pragma once

#include <QObject>

#include <map>

namespace ui {

enum class Channel {
    Error,     ///< why the last task failed; the next one clears it
    FileError, ///< a file that was not written, or a workbook not read; no task clears it
    Notice,    ///< that there is no GPU
    Outcome,   ///< "Saved x", until there is other news
};

/// What the workspace has to tell the user: one text for each channel, empty for nothing.
class Messages : public QObject {
    Q_OBJECT

public:
    QString text(Channel channel) const
    {
        const auto found = m_texts.find(channel);
        return found == m_texts.end() ? QString() : found->second;
    }

    void set(Channel channel, const QString& text)
    {
        if (std::exchange(m_texts[channel], text) != text)
            emit changed();
    }

    /// Puts `line` under what the channel says already.
    void add(Channel channel, const QString& line)
    {
        set(channel, (text(channel) + '\n' + line).trimmed());
    }

    void clear(Channel channel) { set(channel, {}); }

signals:
    void changed();

private:
    std::map<Channel, QString> m_texts;
};

} // namespace ui
