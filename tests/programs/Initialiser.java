import java.util.ArrayList;
import java.util.List;

/** Needs its largest heap before main is called: 40 MB of rows, of which it keeps only a sum. */
public class Initialiser {
    static final int TOTAL = sumRows();

    static int sumRows() {
        List<int[]> rows = new ArrayList<>();
        while (rows.size() < 40_000) rows.add(new int[250]);
        int sum = 0;
        for (int[] row : rows) sum += row.length;
        return sum;
    }

    public static void main(String[] arguments) {
        System.out.println(TOTAL);
    }
}
