#pragma once

#include <QDBusConnection>
#include <QDBusVariant>
#include <QObject>

namespace ui {

/// Whether the desktop is dark. Qt 6.4 does not say, so this asks the desktop portal and follows
/// it. Until that answers, and where there is none, it goes by the palette that Qt started with.
class DesktopTheme : public QObject {
    Q_OBJECT

public:
    explicit DesktopTheme(QDBusConnection bus = QDBusConnection::sessionBus());

    bool isDark() const { return m_dark; }

signals:
    void changed();

private slots:

    void takeChange(const QString& group, const QString& key, const QDBusVariant& value);

private:
    bool m_dark;
};

} // namespace ui
