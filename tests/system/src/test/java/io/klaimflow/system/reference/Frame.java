package io.klaimflow.system.reference;

import java.util.ArrayList;
import java.util.List;

/** A block that has begun. Its owner stands still until the instances inside it are out, so frames form a tree. */
final class Frame {
    enum Kind {
        BLOCK,
        ATOMIC,
        TRY,
        CATCH
    }

    /** A retry turns a {@code catch} into a plain block. */
    Kind kind;

    /** Null at the root. */
    final Instance owner;

    /** For a {@code select}, that depends on the branch. */
    boolean joins;

    int live;

    /** Whether {@code |} or {@code each} has started instances right in this block. */
    boolean hasForked;

    /** The frame up to which everything is being left, once one of this block's instances is on its way there. */
    Frame leftFor;

    /** Of an {@code atomic} block. */
    Runnable undo;

    /** Of a {@code try}, and so are the rest. */
    Node.Try attempt;

    long withinMillis = Wait.FOR_EVER_MILLIS;

    /** Whether {@code until} or {@code within} has cancelled it. */
    boolean hasExpired;

    /** What its own {@code catch} gets, once it is cancelled. */
    Trouble cause;

    /** What the catches inside it get then. Such a {@code catch} has it too. */
    Trouble causeInside;

    Frame(Kind kind, Instance owner, boolean joins) {
        this.kind = kind;
        this.owner = owner;
        this.joins = joins;
    }

    /** This frame and those around it, innermost first. */
    List<Frame> outwards() {
        List<Frame> frames = new ArrayList<>(List.of(this));
        for (Frame frame = this; frame.owner != null; frame = frame.owner.frame) {
            frames.add(frame.owner.frame);
        }
        return frames;
    }

    /** The {@code try} blocks that can cancel an instance here, innermost first. None reaches into a {@code catch}. */
    List<Frame> cancellers() {
        return outwards().stream()
                .takeWhile(frame -> frame.kind != Kind.CATCH)
                .filter(frame -> frame.kind == Kind.TRY)
                .toList();
    }

    /** Whether this is a {@code catch} that runs for the cancellation of a {@code try} further out. */
    boolean isUndoing() {
        return kind == Kind.CATCH && causeInside != null;
    }

    /** Whether its time runs out during this run, but nobody can say when. */
    boolean expiresSoon() {
        return withinMillis > 0 && withinMillis < Wait.FOR_EVER_MILLIS;
    }
}
