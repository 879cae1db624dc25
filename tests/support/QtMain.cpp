#include "tests/support/FreshHome.h"
#include "ui/Theme.h"

#include <QApplication>

int main(int argc, char** argv)
{
    testing::InitGoogleTest(&argc, argv);
    const QTemporaryDir home;
    testing::UnitTest::GetInstance()->listeners().Append(new test::FreshHome(home));
    // The tests neither read nor change the user's desktop.
    qputenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=" + QFile::encodeName(home.filePath("no-bus")));
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    ui::applyTheme(ui::Theme::light());
    return RUN_ALL_TESTS();
}
