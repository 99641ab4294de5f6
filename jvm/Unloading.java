import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Uses sdops from a class loader of its own, twice, and fails unless each is collected. Its arguments are the jars. */
public final class Unloading {
    private Unloading() {}

    private static WeakReference<ClassLoader> use(String[] jars) throws Exception {
        URL[] urls = new URL[jars.length];
        for (int i = 0; i < jars.length; i++) {
            urls[i] = Path.of(jars[i]).toUri().toURL();
        }
        try (URLClassLoader loader = new URLClassLoader(urls, null)) {
            Class<?> array = loader.loadClass("org.sdops.NDArray");
            Object x = array.getMethod("create", double[][].class).invoke(null, (Object) new double[300][300]);
            array.getMethod("exp").invoke(x).toString();
            return new WeakReference<>(loader);
        }
    }

    public static void main(String[] jars) throws Exception {
        for (int round = 0; round < 2; round++) {
            WeakReference<ClassLoader> loader = use(jars);
            for (int tries = 0; loader.get() != null; tries++) {
                if (tries == 200) {
                    throw new IllegalStateException("the class loader is still held");
                }
                System.gc();
                Thread.sleep(50);
            }
        }
    }
}
