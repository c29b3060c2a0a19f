// With only line tables, clang names this instance of `apply` after the lambda's whole path.
#include <cstdlib>

template <class Function>
static inline __attribute__((always_inline)) void *apply(Function function)
{
    return function();
}

void *volatile kept;

int main()
{
    kept = apply([] { return malloc(77); });
}
