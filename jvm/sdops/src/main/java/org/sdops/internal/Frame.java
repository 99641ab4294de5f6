package org.sdops.internal;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.sdops.SdopsException;

/** What a native call borrows: memory for its arguments, and the handles that it uses. Frames nest on their thread. */
public final class Frame implements AutoCloseable {
    private static final int WORD = Long.BYTES;
    private static final int BLOCK_BYTES = 8192;
    /** Weak, or a long-lived thread would keep the class loader from being collected. Open frames hold the stack. */
    private static final ThreadLocal<WeakReference<Stack>> STACKS = new ThreadLocal<>();

    private record Block(ByteBuffer bytes, long address) {
        static Block of(int size) {
            ByteBuffer bytes = ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
            return new Block(bytes, Native.addressOf(bytes));
        }
    }

    private static final class Stack {
        private Block block = Block.of(BLOCK_BYTES);
        private int used;
        private final List<Handle> entered = new ArrayList<>();
    }

    private final Stack stack = ownStack();
    private final Block firstBlock = stack.block;
    private final int usedBefore = stack.used;
    private final int enteredBefore = stack.entered.size();
    private List<Runnable> atClose;

    private static Stack ownStack() {
        WeakReference<Stack> known = STACKS.get();
        Stack own = known == null ? null : known.get();
        if (own == null) {
            own = new Stack();
            STACKS.set(new WeakReference<>(own));
        }
        return own;
    }

    /** Keeps the handle from being freed until this frame closes. Returns false if it is closed already. */
    public boolean enter(Handle handle) {
        return handle.enter() && stack.entered.add(handle);
    }

    /** Throws the native refusal if the pointer is null, and otherwise deletes it when this frame closes. */
    public long own(long pointer, LongConsumer delete) {
        checkPointer(pointer);
        defer(() -> delete.accept(pointer));
        return pointer;
    }

    private void defer(Runnable action) {
        if (atClose == null) {
            atClose = new ArrayList<>();
        }
        atClose.add(action);
    }

    /** The offset of new room in the current block. */
    private int reserve(long size) {
        int rounded = Math.toIntExact((size + WORD - 1) / WORD * WORD);
        if (rounded > stack.block.bytes.capacity() - stack.used) {
            Block full = stack.block;
            defer(() -> Reference.reachabilityFence(full));
            stack.block = Block.of(Math.max(rounded, BLOCK_BYTES));
            stack.used = 0;
        }
        stack.used += rounded;
        return stack.used - rounded;
    }

    // Each of these copies its argument, and returns the copy's address.

    public long of(long[] values) {
        int at = reserve((long) WORD * values.length);
        for (int i = 0; i < values.length; i++) {
            stack.block.bytes.putLong(at + WORD * i, values[i]);
        }
        return stack.block.address + at;
    }

    public long of(double[] values) {
        long[] bits = new long[values.length];
        for (int i = 0; i < values.length; i++) {
            bits[i] = Double.doubleToRawLongBits(values[i]);
        }
        return of(bits);
    }

    public long of(int[] values) {
        int at = reserve((long) Integer.BYTES * values.length);
        for (int i = 0; i < values.length; i++) {
            stack.block.bytes.putInt(at + Integer.BYTES * i, values[i]);
        }
        return stack.block.address + at;
    }

    public long of(boolean[] values) {
        int at = reserve(values.length);
        for (int i = 0; i < values.length; i++) {
            stack.block.bytes.put(at + i, (byte) (values[i] ? 1 : 0));
        }
        return stack.block.address + at;
    }

    public long of(String text) {
        if (text.indexOf(0) >= 0) {
            throw new SdopsException("a name must not contain a zero character");
        }
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        int at = reserve(bytes.length + 1L);
        stack.block.bytes.put(at, bytes).put(at + bytes.length, (byte) 0);
        return stack.block.address + at;
    }

    public long of(List<String> texts) {
        return of(texts.stream().mapToLong(this::of).toArray());
    }

    /** An SdArguments, or a null pointer if all the lists are empty. */
    public long argumentsOf(double[] t, long[] i, boolean[] b, int[] d) {
        if (t.length == 0 && i.length == 0 && b.length == 0 && d.length == 0) {
            return 0;
        }
        // Its counts are padded to a word each, which on a little-endian machine is a long.
        return of(new long[] {of(t), t.length, of(i), i.length, of(b), b.length, of(d), d.length});
    }

    @Override
    public void close() {
        while (stack.entered.size() > enteredBefore) {
            stack.entered.remove(stack.entered.size() - 1).leave();
        }
        if (atClose != null) {
            atClose.forEach(Runnable::run);
        }
        stack.block = firstBlock;
        stack.used = usedBefore;
    }

    public static long[] readLongs(long address, int count) {
        long[] values = new long[count];
        Native.copy(values, address, (long) WORD * count);
        return values;
    }

    public static String readText(long address) {
        byte[] bytes = new byte[(int) Native.strlen(checkPointer(address))];
        Native.copy(bytes, address, bytes.length);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    // Each of these throws the thread's native error if its argument says that the call was refused.

    public static void checkStatus(int status) {
        if (status != 0) {
            throw new SdopsException(readText(Native.lastErrorMessage()));
        }
    }

    public static long checkPointer(long pointer) {
        checkStatus(pointer == 0 ? 1 : 0);
        return pointer;
    }

    public static int checkNumber(int number) {
        checkStatus(number < 0 ? 1 : 0);
        return number;
    }
}
