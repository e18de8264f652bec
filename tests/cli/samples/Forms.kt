// Bodies that a marker must not change. Each line with "yes" or "no" is given to mark --at.

import kotlin.contracts.ExperimentalContracts
import kotlin.contracts.contract

@Target(AnnotationTarget.FUNCTION, AnnotationTarget.TYPE)
annotation class Composable

open class Parent(val size: Int)

class Child : Parent {
    val doubled: Int
    val name: String

    init { // yes
        doubled = size * 2
    }

    constructor(size: Int) : super(size + 1) { // yes
        name = "child"
    }

    val label: String
        get() { // yes
            return "$name $doubled"
        }
}

fun early(n: Int): Int { // yes
    listOf(1, 2).forEach { if (it == n) return -1 }
    return n
}

fun fails(): Nothing { // yes
    error("} {")
}

fun raw(): String { // yes
    /* outer /* inner } */
    try { // echolot:mark
    */
    return """
        android.os.Trace.endSection() // echolot:mark
        ${early(5)} }"""
}

@OptIn(ExperimentalContracts::class)
fun isText(value: Any?): Boolean { // yes
    contract { returns(true) implies (value is String) }
    return value is String
}

@Composable
fun Column(content: @Composable () -> Unit) { // yes
    content()
}

@Composable
fun Screen(empty: Boolean) { // yes
    Column {
        if (empty) return@Column
        println("row")
    }
}

@Composable
fun Leaves(empty: Boolean) { // no
    if (empty) return
    println("stays")
}

fun expression(n: Int): Int = n + 1 // yes

fun inferred(n: Int) = // yes
    listOf(n)
        .map { it / n } // the last line of code
// and a comment after it

fun expected(): List<Long> = emptyList() // yes

fun widened(): Long = 1 // yes

fun text(n: Int) = "n is $n" // yes

fun later(): (Int) -> Int = { it + 1 } // yes

private fun anonymous() = object { // yes
    fun inner(n: Int?) = when (n) { // yes
        null -> "none"
        else -> """
some"""
    }
}

var stored: Int = 0
    get() = field + 1 // yes
    set(value) { // yes
        field = value
    }

val parity: String get() = when (stored % 2) { // yes
    0 -> "even"
    else -> "odd"
}

suspend fun waits() = suspends() // no

@Composable
fun Short() = Leaves(true) // no

suspend fun suspends() { // no
    println("suspends")
}

tailrec fun down(n: Int): Int { // no
    return if (n == 0) 0 else down(n - 1)
}

fun setContent(content: @Composable () -> Unit): Unit = content()

class Launcher {
    fun onCreate() {
        setContent {
            Screen(true)
            Screen(false)
        }
    }
}

fun main() { // yes
    fun local(): String { // yes
        return Child(1).label
    }
    println("${local()} ${early(1)} ${expression(1)} ${down(1_000_000)} ${raw()}")
    println(runCatching { fails() }.exceptionOrNull()?.message)
    val value: Any = "text"
    if (isText(value)) println(value.length)
    stored = 2
    println("${inferred(2)} ${runCatching { inferred(0) }.isFailure} ${expected()} ${widened()}")
    println("${text(1)} ${later()(1)} ${anonymous().inner(1)} $stored $parity")
    Leaves(true)
    Launcher().onCreate()
}
