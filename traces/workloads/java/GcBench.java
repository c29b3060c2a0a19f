/** The trees of native/gcbench.c, counted where that program frees them. */
public final class GcBench {
    private static final int STRETCH_DEPTH = 17;
    private static final int LONG_LIVED_DEPTH = Integer.getInteger("depth", 15);
    private static final int ARRAY_LENGTH = 250_000;
    private static final int SMALLEST_DEPTH = 4;
    private static final int LARGEST_DEPTH = 16;
    private static final int NODES_AT_EACH_DEPTH = Integer.getInteger("nodes", 1 << 18);

    private static final class Node {
        Node left;
        Node right;
        final int depth;

        Node(Node left, Node right, int depth) {
            this.left = left;
            this.right = right;
            this.depth = depth;
        }
    }

    private static Node buildTopDown(int depth) {
        Node node = new Node(null, null, depth);
        if (depth > 0) {
            node.left = buildTopDown(depth - 1);
            node.right = buildTopDown(depth - 1);
        }
        return node;
    }

    private static Node buildBottomUp(int depth) {
        if (depth == 0) {
            return new Node(null, null, depth);
        }
        Node left = buildBottomUp(depth - 1);
        Node right = buildBottomUp(depth - 1);
        return new Node(left, right, depth);
    }

    private static long count(Node node) {
        return node == null ? 0 : 1 + count(node.left) + count(node.right);
    }

    private static long churn(int depth) {
        long nodes = 0;
        for (int trees = NODES_AT_EACH_DEPTH >> (depth + 1); trees > 0; trees--) {
            nodes += count(buildTopDown(depth)) + count(buildBottomUp(depth));
        }
        return nodes;
    }

    public static void main(String[] arguments) {
        long nodes = count(buildBottomUp(STRETCH_DEPTH));

        Node longLived = buildTopDown(LONG_LIVED_DEPTH);
        double[] array = new double[ARRAY_LENGTH];
        for (int index = 0; index < ARRAY_LENGTH; index++) {
            array[index] = 1.0 / (index + 1);
        }

        for (int depth = SMALLEST_DEPTH; depth <= LARGEST_DEPTH; depth += 2) {
            nodes += churn(depth);
        }

        double sum = 0;
        for (double element : array) {
            sum += element;
        }
        System.out.printf("%d nodes, sum %.6f%n", nodes + count(longLived), sum);
    }
}
