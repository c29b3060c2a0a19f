// Each marked line wastes memory in a way of its own, through the standard library.
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace core
{
struct Table {
    std::vector<std::string> rows;
    std::map<int, std::vector<long>> index;

    void add(int key)
    {
        rows.emplace_back(900, 'r'); // read
        index[key].push_back(key);   // nested
    }
};
} // namespace core

int main()
{
    std::vector<char> input(1 << 20, 'i'); // late
    size_t sum = std::fwrite(input.data(), 1, 1, stdout);
    std::vector<char> spare;
    spare.reserve(64 << 20); // untouched
    spare.push_back('s');
    sum += std::fwrite(spare.data(), 1, 1, stdout);
    core::Table table;
    std::vector<std::string> copies;
    for (int key = 0; key < 500; key++) {
        table.add(key);
        copies.push_back(table.rows.back()); // unread
    }
    return sum != 2;
}
