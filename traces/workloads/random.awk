# Seeded random choices for the workloads' inputs. awk's own rand() differs between awks; here
# every value is an integer below 2^53, which any awk computes exactly.

BEGIN {
    random_state = 20050101
    syllable_count = split("ba ce di fo gu ha je ki lo mu na pe ri so tu va we xi yo zu " \
                           "an el in or us ter con pro str ght", syllables)
}

# An integer in [0, limit), from Park and Miller's multiplicative generator.
function below(limit) {
    random_state = random_state * 48271 % 2147483647
    return random_state % limit
}

function between(low, high) {
    return low + below(high - low + 1)
}

function chance(percent) {
    return below(100) < percent
}

# An integer in [0, limit) with small values far more often, as words and customers come.
function skewed(limit) {
    return below(1 + below(1 + below(limit)))
}

# One of the space-separated choices.
function pick(choices,    list) {
    return list[1 + below(split(choices, list))]
}

# The word of that rank in an endless vocabulary; common words are short.
function spell(rank,    text) {
    do {
        text = text syllables[1 + rank % syllable_count]
        rank = int(rank / syllable_count)
    } while (rank > 0)
    return text
}

function word() {
    return spell(skewed(20000))
}

function words(count,    text) {
    text = word()
    while (--count > 0)
        text = text " " word()
    return text
}
