# A library catalogue in XML, for catalogue.xsl. Set books and authors.

function print_author(id) {
    printf "<author id=\"a%d\"><name>%s</name><born>%d</born></author>\n",
           id, words(2), between(1900, 1990)
}

function print_book(id,    count) {
    printf "<book id=\"b%d\" year=\"%d\" subject=\"%s\" price=\"%d.%02d\">\n",
           id, between(1950, 2020), spell(skewed(60)), between(3, 90), below(100)
    printf "<title>%s</title>\n", words(between(2, 6))
    for (count = between(1, 3); count > 0; count--)
        printf "<by author=\"a%d\"/>", below(authors)
    printf "<keywords>%s</keywords>\n", words(between(2, 8))
    for (count = below(4); count > 0; count--)
        printf "<review stars=\"%d\">%s <em>%s</em> %s</review>\n",
               between(1, 5), words(between(3, 20)), word(), words(between(3, 20))
    print "</book>"
}

BEGIN {
    print "<catalogue>"
    for (id = 0; id < authors; id++)
        print_author(id)
    for (id = 0; id < books; id++)
        print_book(id)
    print "</catalogue>"
}
