# A shop's database and a day's work on it, in SQL that both SQLite and H2 accept.
# Set customers, products and transactions.

function create_tables() {
    print "CREATE TABLE customer (id INTEGER PRIMARY KEY, name VARCHAR(80), city VARCHAR(40),"
    print "  balance INTEGER, remarks VARCHAR(900));"
    print "CREATE TABLE product (id INTEGER PRIMARY KEY, title VARCHAR(80), price INTEGER,"
    print "  stock INTEGER, details VARCHAR(900));"
    print "CREATE TABLE sale (id INTEGER PRIMARY KEY, customer INTEGER, note VARCHAR(200));"
    print "CREATE TABLE line (sale INTEGER, product INTEGER, quantity INTEGER);"
    print "CREATE INDEX customer_city ON customer (city);"
    print "CREATE INDEX sale_customer ON sale (customer);"
    print "CREATE INDEX line_sale ON line (sale);"
}

# Rows are loaded fifty to a statement.
function load_row(table, id, count, values) {
    if (id % 50 == 0)
        print "INSERT INTO " table " VALUES"
    print "(" id ", " values ")" (id % 50 == 49 || id == count - 1 ? ";" : ",")
}

function load_tables(    id) {
    for (id = 0; id < customers; id++)
        load_row("customer", id, customers, sprintf("'%s', '%s', 0, '%s'",
                 words(2), spell(below(300)), words(between(20, 90))))
    for (id = 0; id < products; id++)
        load_row("product", id, products, sprintf("'%s', %d, 500, '%s'",
                 words(3), between(1, 900), words(between(20, 90))))
}

function take_order(    customer, lines, product) {
    customer = skewed(customers)
    print "BEGIN;"
    printf "INSERT INTO sale VALUES (%d, %d, '%s');\n", ++sales, customer, words(between(1, 12))
    for (lines = between(1, 4); lines > 0; lines--) {
        product = skewed(products)
        printf "INSERT INTO line VALUES (%d, %d, %d);\n", sales, product, between(1, 9)
        printf "UPDATE product SET stock = stock - 1 WHERE id = %d;\n", product
    }
    printf "UPDATE customer SET balance = balance + (SELECT SUM(quantity * price) FROM line\n"
    printf "  JOIN product ON product.id = product WHERE sale = %d) WHERE id = %d;\n",
           sales, customer
    print "COMMIT;"
}

function cancel_order(    sale) {
    sale = between(0, sales)
    printf "DELETE FROM line WHERE sale = %d;\nDELETE FROM sale WHERE id = %d;\n", sale, sale
}

function customer_history() {
    print "SELECT title, SUM(quantity) AS bought FROM sale JOIN line ON line.sale = sale.id"
    printf "  JOIN product ON product.id = line.product WHERE customer = %d\n", skewed(customers)
    print "  GROUP BY title ORDER BY bought DESC, title LIMIT 5;"
}

function city_report() {
    printf "SELECT UPPER(name), balance, SUBSTR(remarks, 1, 30) FROM customer WHERE city = '%s'\n",
           spell(below(300))
    print "  ORDER BY balance DESC, name LIMIT 10;"
}

function search_products() {
    printf "SELECT id, title FROM product WHERE LOWER(title) LIKE '%%%s%%' ORDER BY price, id\n",
           word()
    print "  LIMIT 10;"
}

BEGIN {
    create_tables()
    load_tables()
    while (transactions-- > 0) {
        kind = below(100)
        if (kind < 55) take_order()
        else if (kind < 63) cancel_order()
        else if (kind < 83) customer_history()
        else if (kind < 98) city_report()
        else search_products()
    }
}
