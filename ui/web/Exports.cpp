// The functions that the script calls. Text goes in through one buffer.

#include "ui/web/OtherFiles.h"
#include "ui/web/Page.h"

namespace {

struct State {
#ifdef STREAMSCOPE_SITE
    web::Page page{web::readAnyFile};
#else
    web::Page page;
#endif
    std::string given;
    std::string reply;
};

State& state()
{
    static State only;
    return only;
}

} // namespace

extern "C" char* roomFor(std::size_t bytes)
{
    state().given.resize(bytes);
    return state().given.data();
}

extern "C" void beginTrace(bool isShorthand)
{
    state().page.beginTrace(isShorthand);
}

extern "C" bool addToTrace()
{
    return state().page.addToTrace(state().given);
}

/// The reply lasts until the next one.
extern "C" const char* answer()
{
    return (state().reply = state().page.answer(state().given)).c_str();
}
