package com.sun.school;
import java.util.Scanner;
/** Grades each score that it reads. */
public class Grades {
  static String grade(int score) {
    if (score >= 90) {
      return "top";
    }
    return score >= 50 ? "pass" : "fail";
  }

  static class Unused {
    int twice(int n) {
      return n > 0 ? 2 * n : 0;
    }
  }

  public static void main(String[] args) {
    System.out.println("ready");
    for (Scanner in = new Scanner(System.in); in.hasNextInt(); ) {
      System.out.println(grade(in.nextInt()));
    }
  }
}
