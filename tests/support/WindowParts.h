#pragma once

#include <QObject>

#include <stdexcept>

namespace test {

/// The widget of this type under `parent`, of any name if `name` is null. Throws if there is none,
/// so that a renamed widget fails its test with a sentence.
template <typename Widget>
Widget& part(const QObject& parent, const QString& name = {})
{
    auto* widget = parent.findChild<Widget*>(name);
    if (widget == nullptr)
        throw std::runtime_error(std::string("no ") + Widget::staticMetaObject.className() +
                                 " is called '" + name.toStdString() + "'");
    return *widget;
}

} // namespace test
