import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/** Most arrays are soon held only by weak and phantom references; a few only by soft ones. */
public class Weak {
    static final Map<Object, Boolean> table = new WeakHashMap<>();
    static final List<Reference<Object>> references = new ArrayList<>();
    static final Object[] recent = new Object[64];

    public static void main(String[] arguments) {
        for (int index = 0; index < 1000; index++) {
            Object key = recent[index % recent.length] = new byte[50_000];
            table.put(key, true);
            references.add(
                    index % 20 == 0 ? new SoftReference<>(key) : new PhantomReference<>(key, null));
        }
    }
}
