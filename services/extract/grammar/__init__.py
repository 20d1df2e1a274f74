"""The English of questions as rules and word lists, and the chart parser that finds every complete parse."""
