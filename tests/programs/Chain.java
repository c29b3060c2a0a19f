/** Threads build lists of known length. The arguments are a status, and a request to close. */
public class Chain {
    static final class Node {
        long value;
        Node next;
    }

    static final Node[] heads = new Node[4];
    static int runs;

    static void build(int list) {
        heads[list] = null;
        for (int index = 0; index < 20_000; index++) {
            Node node = new Node();
            node.value = index + 1;
            node.next = heads[list];
            heads[list] = node;
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread[] builders = new Thread[heads.length];
        for (int index = 0; index < builders.length; index++) {
            int list = index;
            builders[index] = new Thread(() -> build(list));
            builders[index].start();
        }
        for (Thread builder : builders) builder.join();
        System.out.println(++runs);
        if (arguments.length > 1) System.out.close();
        System.exit(Integer.parseInt(arguments[0]));
    }
}
