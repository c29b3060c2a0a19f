import org.antlr.v4.Tool;

/** Runs ANTLR, whose own main ends the VM. */
public final class AntlrDriver {
    public static void main(String[] arguments) {
        Tool tool = new Tool(arguments);
        tool.processGrammarsOnCommandLine();
        if (tool.getNumErrors() > 0) {
            throw new IllegalStateException("ANTLR reported errors");
        }
    }
}
