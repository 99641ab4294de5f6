/** Fast, exact array ops, their gradients, graphs and fits. Start at {@link org.sdops.NDArray}. */
@SuppressWarnings("module")
module sdops {
    requires java.management;
    requires org.bytedeco.javacpp;

    exports org.sdops;
    exports org.sdops.ops;
    exports org.sdops.ops.custom;
    exports org.sdops.ops.scalar;
    exports org.sdops.internal to
            sdops.nd4j;

    opens org.sdops.internal to
            org.bytedeco.javacpp;
}
