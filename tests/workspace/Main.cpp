#include "tests/support/FreshHome.h"

#include <QCoreApplication>

int main(int argc, char** argv)
{
    testing::InitGoogleTest(&argc, argv);
    const QTemporaryDir home;
    testing::UnitTest::GetInstance()->listeners().Append(new test::FreshHome(home));
    const QCoreApplication application(argc, argv);
    return RUN_ALL_TESTS();
}
