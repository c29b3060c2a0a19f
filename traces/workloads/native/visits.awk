# The gawk workload's program: groups a log's requests into visits, which end after half an hour
# of silence, and ranks pages, search terms and the steps from page to page.

function count_terms(query,    fields, field, pair, terms, term) {
    split(query, fields, "&")
    for (field in fields) {
        split(fields[field], pair, "=")
        if (pair[1] != "q")
            continue
        split(tolower(pair[2]), terms, "+")
        for (term in terms)
            searches[terms[term]]++
    }
}

function end_visit(address,    step, route) {
    for (step = 1; step <= length(visits[address]); step++) {
        route = route " " visits[address][step]
        if (step > 1)
            steps[section(visits[address][step - 1]) " > " section(visits[address][step])]++
    }
    print address ":" route
    delete visits[address]
    delete last_seen[address]
}

function section(page,    parts) {
    split(page, parts, "/")
    return parts[2]
}

function end_visits_before(time,    address) {
    for (address in last_seen)
        if (last_seen[address] < time)
            end_visit(address)
}

function rank(title, counts,    order, place) {
    asorti(counts, order, "@val_num_desc")
    for (place = 1; place <= 10; place++)
        printf "%s %2d %s %d\n", title, place, order[place], counts[order[place]]
}

{
    split($4, clock, ":")
    now = clock[2] * 3600 + clock[3] * 60 + clock[4]
    if (split($7, target, "?") > 1)
        count_terms(target[2])
    page = target[1]
    sub(/\.html$/, "", page)
    if ($9 == 404)
        broken[page]++
    else
        bytes[page] += $10
    step = $1 in visits ? length(visits[$1]) + 1 : 1
    visits[$1][step] = page
    last_seen[$1] = now
    if (NR % 1000 == 0)
        end_visits_before(now - 1800)
}

END {
    end_visits_before(now + 1)
    rank("bytes", bytes)
    rank("broken", broken)
    rank("search", searches)
    rank("step", steps)
}
