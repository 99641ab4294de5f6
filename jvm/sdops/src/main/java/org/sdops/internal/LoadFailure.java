package org.sdops.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.Loader;

/** The message for native code that does not load: the loader's own reason, and then what the jar runs on. */
final class LoadFailure {
    private static final List<String> PLATFORMS = List.of("linux-x86_64", "linux-arm64");

    private LoadFailure() {}

    static String explain(UnsatisfiedLinkError error) {
        String supported = PLATFORMS.stream()
                .flatMap(platform ->
                        glibcOf(platform).stream().map(glibc -> platform + " with glibc " + glibc + " or later"))
                .collect(Collectors.joining(", and "));
        return "sdops cannot load its native code: " + reasonOf(error) + ". This jar runs on " + supported;
    }

    private static String reasonOf(UnsatisfiedLinkError error) {
        if (glibcOf(Loader.getPlatform()).isEmpty()) {
            return "there is none for " + Loader.getPlatform();
        }
        // JavaCPP's own error tells only of its last try, on java.library.path.
        Throwable first = error;
        while (first.getCause() != null) {
            first = first.getCause();
        }
        String reason = String.valueOf(first.getMessage());
        if (first instanceof IOException) {
            return reason + ". Name a folder for it with -Dorg.bytedeco.javacpp.cachedir=FOLDER";
        }
        return reason.contains("failed to map segment")
                ? reason
                        + ". If that folder is mounted noexec, name another with -Dorg.bytedeco.javacpp.cachedir=FOLDER"
                : reason;
    }

    /** The oldest glibc that the platform's native code runs on, if the jar has any. */
    private static Optional<String> glibcOf(String platform) {
        try (InputStream text = LoadFailure.class.getResourceAsStream(platform + "/glibc.txt")) {
            return text == null
                    ? Optional.empty()
                    : Optional.of(new String(text.readAllBytes(), StandardCharsets.UTF_8).strip());
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
