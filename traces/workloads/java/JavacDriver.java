/** Runs javac, whose own main ends the VM. */
public final class JavacDriver {
    public static void main(String[] arguments) {
        if (com.sun.tools.javac.Main.compile(arguments) != 0) {
            throw new IllegalStateException("javac reported errors");
        }
    }
}
