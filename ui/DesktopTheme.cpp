#include "ui/DesktopTheme.h"

#include "ui/Theme.h"

#include <QDBusMessage>
#include <QDBusPendingReply>

namespace ui {
namespace {

constexpr const char* portal = "org.freedesktop.portal.Desktop";
constexpr const char* portalPath = "/org/freedesktop/portal/desktop";
constexpr const char* portalSettings = "org.freedesktop.portal.Settings";
constexpr const char* appearance = "org.freedesktop.appearance";
constexpr const char* scheme = "color-scheme";
constexpr uint prefersDark = 1;
constexpr uint prefersLight = 2;

} // namespace

DesktopTheme::DesktopTheme(QDBusConnection bus) : m_dark(startedDark())
{
    qRegisterMetaType<QDBusVariant>(); // the slot's types are looked up by name
    bus.connect({}, portalPath, portalSettings, "SettingChanged", this,
                SLOT(takeChange(QString, QString, QDBusVariant)));
    QDBusMessage question =
        QDBusMessage::createMethodCall(portal, portalPath, portalSettings, "Read");
    question << appearance << scheme;
    auto* call = new QDBusPendingCallWatcher(bus.asyncCall(question), this);
    connect(call, &QDBusPendingCallWatcher::finished, this, [this, call] {
        // Read wraps its answer in a second variant.
        if (const QDBusPendingReply<QDBusVariant> answer = *call; answer.isValid())
            takeChange(appearance, scheme, answer.value().variant().value<QDBusVariant>());
    });
}

void DesktopTheme::takeChange(const QString& group, const QString& key, const QDBusVariant& value)
{
    if (group != appearance || key != scheme)
        return;
    const uint choice = value.variant().toUInt();
    const bool dark = choice == prefersDark || (choice != prefersLight && startedDark());
    if (std::exchange(m_dark, dark) != dark)
        emit changed();
}

} // namespace ui
