// Has methods, overloads, a template, an anonymous namespace and a lambda.
static volatile int sink;

namespace shapes {
template <typename T> struct Box {
    T side;
    __attribute__((always_inline)) T face() const { return side * sink; }
    __attribute__((noinline)) T volume() const { return face() * side; }
};

__attribute__((noinline)) int scale(int value) { return value * sink; }
__attribute__((noinline)) double scale(double value) { return value * sink; }
} // namespace shapes

namespace {
__attribute__((noinline)) void record(int value) { sink = value; }
} // namespace

int main(int argc, char **)
{
    auto twice = [](int value) __attribute__((noinline)) { return value + sink; };
    record(twice(shapes::Box<int>{argc}.volume()) + shapes::scale(argc));
    return shapes::scale(1.5) > 1;
}
