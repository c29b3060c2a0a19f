/** Threads build lists of known length. It exits with the status given. */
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
        System.exit(Integer.parseInt(arguments[0]));
    }
}
