import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.sunflow.SunflowAPI;
import org.sunflow.core.display.FileDisplay;
import org.sunflow.math.Matrix4;
import org.sunflow.math.Point3;
import org.sunflow.math.Vector3;
import org.sunflow.system.UI;
import org.sunflow.system.ui.SilentInterface;

/**
 * Renders a file of "SHADER X Y DEGREES" teapots to an image file. Debian's Sunflow has no parser
 * for its own scene files.
 */
public final class SunflowDriver {
    private static final Vector3 UP = new Vector3(0, 0, 1);

    /** Sunflow would report a faulty scene and render what is left of it. */
    private static final class Strict extends SilentInterface {
        @Override
        public void print(UI.Module module, UI.PrintLevel level, String message) {
            if (level == UI.PrintLevel.ERROR || level == UI.PrintLevel.WARN) {
                throw new IllegalStateException(message);
            }
        }
    }

    public static void main(String[] arguments) throws IOException {
        UI.set(new Strict());
        SunflowAPI scene = new SunflowAPI();
        addStage(scene);
        for (String line : Files.readAllLines(Path.of(arguments[0]))) {
            addTeapot(scene, line);
        }
        scene.parameter("camera", "eye");
        scene.parameter("resolutionX", 96);
        scene.parameter("resolutionY", 72);
        scene.parameter("aa.max", 1);
        scene.parameter("threads", 1);
        scene.options(SunflowAPI.DEFAULT_OPTIONS);
        scene.render(SunflowAPI.DEFAULT_OPTIONS, new FileDisplay(arguments[1]));
    }

    private static void addStage(SunflowAPI scene) {
        Point3 middle = new Point3(450, 400, 0);
        scene.parameter("transform", Matrix4.lookAt(new Point3(450, -700, 800), middle, UP));
        scene.parameter("fov", 55f);
        scene.parameter("aspect", 4f / 3);
        scene.camera("eye", "pinhole");

        scene.parameter("center", new Point3(0, -200, 1200));
        scene.parameter("radius", 400f);
        scene.parameter("radiance", null, 12f, 12f, 12f);
        scene.parameter("samples", 4);
        scene.light("lamp", "sphere");

        scene.parameter("center", middle);
        scene.parameter("normal", UP);
        scene.geometry("floor", "plane");
        place(scene, "floor", "diffuse", Matrix4.IDENTITY);
    }

    private static void addTeapot(SunflowAPI scene, String line) {
        String[] fields = line.split(" ");
        Matrix4 turn = Matrix4.rotateZ((float) Math.toRadians(Integer.parseInt(fields[3])));
        Matrix4 move =
                Matrix4.translation(Integer.parseInt(fields[1]), Integer.parseInt(fields[2]), 0);
        scene.parameter("subdivs", 6);
        scene.geometry(line, "teapot");
        place(scene, line, fields[0], move.multiply(turn));
    }

    private static void place(SunflowAPI scene, String geometry, String shader, Matrix4 position) {
        scene.shader(geometry + " surface", shader);
        scene.parameter("shaders", new String[] {geometry + " surface"});
        scene.parameter("transform", position);
        scene.instance(geometry + " instance", geometry);
    }
}
