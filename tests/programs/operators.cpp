struct alignas(128) Wide {
    char bytes[384];
};

int main()
{
    delete[] new char[97];
    delete new Wide;
}
