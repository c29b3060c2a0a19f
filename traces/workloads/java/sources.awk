# Writes a Java package of `classes` classes that call one another, into the folder shop/.

function expression(depth,    kind) {
    kind = depth == 0 ? below(3) : below(8)
    if (kind == 0) return between(1, 99)
    if (kind == 1) return pick("amount total limit")
    if (kind == 2) return pick("names.size() counts.size() label.length()")
    if (kind == 3) return "Math.max(" expression(depth - 1) ", " expression(depth - 1) ")"
    if (kind == 4)
        return sprintf("new Part%d().step%d(%s, label)", skewed(classes), below(methods),
                       expression(depth - 1))
    return "(" expression(depth - 1) " " pick("+ - * ^") " " expression(depth - 1) ")"
}

function block(depth,    count, text) {
    for (count = between(1, 3); count > 0; count--)
        text = text statement(depth) "\n"
    return "{\n" text "}"
}

function statement(depth,    kind, name) {
    kind = depth == 0 ? below(10) : below(16)
    name = "item" ++variables
    if (kind < 5) return "total += " expression(2) ";"
    if (kind < 7) return "names.add(\"" word() " \" + " expression(1) ");"
    if (kind < 9) return "counts.merge(label, " expression(1) ", Integer::sum);"
    if (kind < 10) return "names.removeIf(" name " -> " name ".startsWith(\"" word() "\"));"
    if (kind < 13)
        return "if (total > " expression(1) ") " block(depth - 1) " else " block(depth - 1)
    if (kind < 15) return "for (String " name " : counts.keySet()) " block(depth - 1)
    return "try " block(depth - 1) " catch (RuntimeException " name ") { total--; }"
}

function write_class(id,    file, method) {
    file = "shop/Part" id ".java"
    print "package shop;\nimport java.util.*;" >file
    print "public class Part" id (id > 0 && chance(40) ? " extends Part" below(id) : "") " {" >file
    print "private final List<String> names = new ArrayList<>();" >file
    print "private final Map<String, Integer> counts = new HashMap<>();" >file
    print "private int limit = " between(1, 999) ";" >file
    for (method = 0; method < methods; method++) {
        print "/** " words(12) ". */\npublic int step" method "(int amount, String label) {" >file
        print "int total = 0;\n" block(2) "\nreturn total;\n}" >file
    }
    print "}" >file
    close(file)
    print file
}

BEGIN {
    methods = 8
    for (id = 0; id < classes; id++)
        write_class(id)
}
